/* Parses the input as a template, and runs it on a few values of every kind. */
#include "template/template.h"
#include "value/yaml.h"

static const char values[] = "{s: text, n: 3, r: 0.5, t: true, z: null, l: [1, a, null, [b]], m: {a: {b: c}, k: 2}}";

static int skip(struct value *result, UNUSED const struct template_call *call, UNUSED struct error **error)
{
    *result = value_cstring("");
    return 0;
}

/* These are slow on purpose. */
static const struct template_function slow_functions[] = {
    { "bcrypt", skip, { ARG_ANY | ARG_REST } },
    { "derivePassword", skip, { ARG_ANY | ARG_REST } },
    { "genCA", skip, { ARG_ANY | ARG_REST } },
    { "genPrivateKey", skip, { ARG_ANY | ARG_REST } },
    { "genSelfSignedCert", skip, { ARG_ANY | ARG_REST } },
    { "genSignedCert", skip, { ARG_ANY | ARG_REST } },
    { "htpasswd", skip, { ARG_ANY | ARG_REST } },
    { 0 },
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer out = { 0 };
    cleanup_error struct error *error = NULL;
    struct template_options options = { .functions = slow_functions, .memory_limit = 2 * MIB, .step_limit = 5000 };
    struct template_set *set = template_set_new(arena, &options);

    struct value dot;
    if (yaml_read(&dot, arena, text_of(values), &(struct yaml_options){ .name = "values" }, &error) == 0 &&
        template_parse(set, "input", (struct text){ (const char *)data, size }, &error) == 0)
        template_execute(&out, set, "input", dot, &error);
    return 0;
}
