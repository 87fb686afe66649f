/* Helm's functions that run other templates, or end the run. They leave the cause of a failure in the trace, and set
 * an error only for what Go would put before it. Running a template moves call->arguments. */
#include "gocompat/quote.h"
#include "template/interpreter.h"

/* Helm's name for the set as a whole, and for each text given to `tpl`. */
#define ANONYMOUS "gotpl"

static int add_cause(struct template_set *set, enum trace_style style, const char *message)
{
    vector_push(set->arena, &set->trace.steps, (struct trace_step){ .message = message });
    trace_raise_style(&set->trace, style);
    return -1;
}

/* Runs a template and takes its output off set->output. *out is good until that is next added to. */
static int capture(struct text *out, const struct template_call *call, const struct definition *template)
{
    struct template_set *set = call->set;
    if (set_is_too_deep(set))
        return add_cause(set, TRACE_LIMIT,
                         arena_printf(set->arena,
                                      "rendering template has a nested reference name: %.*s: unable to execute "
                                      "template: includes nest more than %d levels deep",
                                      TEXT_ARG(template->name), MAX_DEPTH));
    size_t start = set->output.length;
    if (set_take_steps(set, TEMPLATE_CALL_STEPS) < 0 || execute_template(set, template, call->arguments[1]) < 0)
        return -1;
    *out = text_from(buffer_text(&set->output), start);
    set->output.length = start;
    return 0;
}

static int control_include(struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    struct text name = call_text(call, 0), output;
    const struct definition *template = set_find_template(call->set, name);
    if (!template)
        return add_cause(call->set, TRACE_STEPS,
                         arena_printf(call->arena, "template: no template %s associated with template \"%s\"",
                                      quote_text(call->arena, name), ANONYMOUS));
    if (capture(&output, call, template) < 0)
        return -1;
    *result = value_string(arena_text(call->arena, output));
    return 0;
}

static int parse_snippet(const struct parsed_file **out, struct template_set *set, struct text source,
                         struct error **error)
{
    *out = table_get(&set->snippets, source);
    if (*out)
        return 0;
    struct parsed_file *file = arena_make(set->arena, struct parsed_file);
    if (parse_file(file, set->arena, &set->functions, ANONYMOUS, source, error) < 0)
        return error_wrap(error, "cannot parse template %s", quote_text(set->arena, source));
    table_set(set->arena, &set->snippets, source, file);
    *out = file;
    return 0;
}

static struct value without_no_value(struct arena *arena, struct text text)
{
    cleanup_buffer struct buffer kept = { 0 };
    add_without_no_value(&kept, text);
    return value_string(buffer_finish(&kept, arena));
}

static int blame_snippet(const struct template_call *call, struct text source, struct error **error)
{
    if (call->set->trace.style >= TRACE_LIMIT || call_reserve(call, source.length, sizeof("\\xff"), error) < 0)
        return -1;
    return error_set(error, "error during tpl function execution for %s:", quote_text(call->arena, source));
}

static int control_tpl(struct value *result, const struct template_call *call, struct error **error)
{
    struct template_set *set = call->set;
    struct text source = call_text(call, 0), output = source;
    if (text_find(source, TEXT("{{")) != TEXT_NOT_FOUND) {
        struct overlay overlay = { .outer = set->overlay };
        if (call_reserve(call, source.length, PARSE_BYTES_PER_BYTE, error) < 0 ||
            parse_snippet(&overlay.file, set, source, error) < 0)
            return -1;
        set->overlay = &overlay;
        int status = capture(&output, call, overlay.file->main);
        set->overlay = overlay.outer;
        if (status < 0)
            return blame_snippet(call, source, error);
    }
    *result = without_no_value(call->arena, output);
    return 0;
}

static int control_fail(UNUSED struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    return add_cause(call->set, TRACE_REFUSAL, arena_string(call->arena, call_text(call, 0)));
}

static int control_required(struct value *result, const struct template_call *call, struct error **error)
{
    *result = call->arguments[1];
    bool is_missing = result->kind == VALUE_NIL || (result->kind == VALUE_STRING && result->length == 0);
    return is_missing ? control_fail(result, call, error) : 0;
}

const struct template_function control_functions[] = {
    { "fail", control_fail, { ARG_STRING } },
    { "include", control_include, { ARG_STRING, ARG_ANY } },
    { "required", control_required, { ARG_STRING, ARG_ANY } },
    { "tpl", control_tpl, { ARG_STRING, ARG_ANY } },
    { 0 },
};
