/* YAML, JSON and TOML. Without MUST, most of these hide their errors: a writer gives "", and a reader gives the
 * message under the key "Error", or as the one item of a list. */
#include "template/functions/family.h"
#include "template/functions/times.h"
#include "value/json.h"
#include "value/toml.h"
#include "value/yaml.h"

enum variant_flags { MUST = 1 << 0, PRETTY = 1 << 1, RAW = 1 << 2, ARRAY = 1 << 3 };

static bool has_flag(const struct template_call *call, enum variant_flags flag)
{
    return call->function->variant & flag;
}

/* A limit of our own is never hidden: Helm would have written the document. */
static bool must_report(const struct template_call *call, const struct error *failure)
{
    return has_flag(call, MUST) || error_is(failure, ERROR_TOO_LARGE);
}

FUNCTION(document_to_yaml)
{
    cleanup_buffer struct buffer out = { 0 };
    cleanup_error struct error *failure = NULL;
    if (yaml_write(&out, call->arguments[0], has_flag(call, PRETTY) ? YAML_PRETTY : YAML_PLAIN, &failure) < 0 &&
        must_report(call, failure)) {
        if (!text_has_prefix(text_of(failure->message), TEXT("yaml: ")))
            error_prepend(&failure, "error marshaling into JSON");
        return error_take(error, &failure);
    }
    out.length -= text_has_suffix(buffer_text(&out), TEXT("\n"));
    return give_buffer(result, call, &out);
}

FUNCTION(document_to_json)
{
    cleanup_buffer struct buffer out = { 0 };
    unsigned flags = (has_flag(call, PRETTY) ? JSON_INDENT : 0) | (has_flag(call, RAW) ? JSON_RAW_HTML : 0);
    cleanup_error struct error *failure = NULL;
    if (json_write(&out, call->arguments[0], flags, &failure) < 0 && must_report(call, failure))
        return error_take(error, &failure);
    return give_buffer(result, call, &out);
}

FUNCTION(document_to_toml)
{
    if (call->arguments[0].kind == VALUE_NIL)
        return error_set(error, "reflect: call of reflect.Value.Type on zero Value");
    cleanup_buffer struct buffer out = { 0 };
    cleanup_error struct error *failure = NULL;
    if (toml_write(&out, call->arguments[0], &failure) < 0)
        return must_report(call, failure) ? error_take(error, &failure) : give_message(result, call, failure);
    return give_buffer(result, call, &out);
}

static struct value empty_document(const struct template_call *call, bool is_nil)
{
    struct value value = has_flag(call, ARRAY) ? value_list(list_new(call->arena, 0)) : value_map(map_new(call->arena));
    *(value.kind == VALUE_LIST ? &value.list->is_nil : &value.map->is_nil) = is_nil;
    return value;
}

static int give_read_failure(struct value *result, const struct template_call *call, const struct error *failure)
{
    struct value message;
    give_message(&message, call, failure);
    *result = empty_document(call, false);
    if (result->kind == VALUE_LIST)
        list_push(call->arena, result->list, message);
    else
        map_set(result->map, TEXT("Error"), message);
    return 0;
}

static int check_shape(struct value value, const struct template_call *call, struct error **error)
{
    return json_expect(value, has_flag(call, ARRAY) ? VALUE_LIST : VALUE_MAP, error);
}

FUNCTION(document_from_yaml)
{
    cleanup_error struct error *failure = NULL;
    if (yaml_read(result, call->arena, call_text(call, 0), NULL, &failure) < 0)
        return give_read_failure(result, call, failure);
    if (check_shape(*result, call, &failure) < 0) {
        error_prepend(&failure, "error unmarshaling JSON: while decoding JSON");
        return give_read_failure(result, call, failure);
    }
    return result->kind == VALUE_NIL ? give(result, empty_document(call, false)) : 0;
}

FUNCTION(document_from_json)
{
    cleanup_error struct error *failure = NULL;
    if (json_read(result, call->arena, call_text(call, 0), 0, &failure) < 0 || check_shape(*result, call, &failure) < 0)
        return give_read_failure(result, call, failure);
    return result->kind == VALUE_NIL ? give(result, empty_document(call, true)) : 0;
}

FUNCTION(document_from_any_json)
{
    return json_read(result, call->arena, call_text(call, 0), 0, error);
}

FUNCTION(document_from_toml)
{
    cleanup_error struct error *failure = NULL;
    struct map *map;
    if (toml_read(&map, call->arena, call_text(call, 0), time_from_timestamp, &failure) < 0)
        return give_read_failure(result, call, failure);
    return give(result, value_map(map));
}

const struct template_function template_document_functions[] = {
    { "fromJson", document_from_json, { ARG_STRING } },
    { "fromJsonArray", document_from_json, { ARG_STRING }, ARRAY },
    { "fromToml", document_from_toml, { ARG_STRING } },
    { "fromYaml", document_from_yaml, { ARG_STRING } },
    { "fromYamlArray", document_from_yaml, { ARG_STRING }, ARRAY },
    { "mustFromJson", document_from_any_json, { ARG_STRING } },
    { "mustToJson", document_to_json, { ARG_ANY }, MUST },
    { "mustToPrettyJson", document_to_json, { ARG_ANY }, MUST | PRETTY },
    { "mustToRawJson", document_to_json, { ARG_ANY }, MUST | RAW },
    { "mustToToml", document_to_toml, { ARG_ANY }, MUST },
    { "mustToYaml", document_to_yaml, { ARG_ANY }, MUST },
    { "toJson", document_to_json, { ARG_ANY } },
    { "toPrettyJson", document_to_json, { ARG_ANY }, PRETTY },
    { "toRawJson", document_to_json, { ARG_ANY }, MUST | RAW },
    { "toToml", document_to_toml, { ARG_ANY } },
    { "toYaml", document_to_yaml, { ARG_ANY } },
    { "toYamlPretty", document_to_yaml, { ARG_ANY }, PRETTY },
    { 0 },
};
