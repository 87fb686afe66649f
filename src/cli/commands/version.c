#include "chart/capabilities.h"
#include "cli/command.h"
#include "cli/output/print.h"
#include "template/template.h"

/* Tools choose their flags by Helm's version, so ours goes where a comparison does not look. */
#define OUR_PART "+hookrun." PACKAGE_VERSION
#define HELM_3_VERSION "v3.19.0"

struct version_options {
    bool is_short, as_helm_3;
    const char *template;
};

#define FIELD(field) offsetof(struct version_options, field)
static const struct flag version_flags[] = {
    { "short", FLAG_BOOL, FIELD(is_short), "print only one version, that of Helm with hookrun's after it" },
    { "template", FLAG_STRING, FIELD(template), "print this template, which may use .Version and Helm's other fields",
      .placeholder = "TEMPLATE" },
    { "client", FLAG_BOOL, FIELD(as_helm_3), "answer as Helm 3, which alone has this flag", 'c' },
    { 0 },
};

static void add_build_info(struct buffer *out, const struct value_struct *info)
{
    buffer_printf(out, "%s{", info->type->name);
    for (size_t i = 0; info->type->fields[i].name; i++)
        buffer_printf(out, "%s%s:\"%s\"", i ? ", " : "", info->type->fields[i].name, info->fields[i].data);
    buffer_add_string(out, "}\n");
}

static int version_run(struct invocation *invocation, struct error **error)
{
    const struct version_options *options = invocation->options;
    const char *version = options->as_helm_3 ? HELM_3_VERSION OUR_PART : HELM_VERSION OUR_PART;
    const struct value info = capabilities_build_info(invocation->arena, version);
    cleanup_buffer struct buffer out = { 0 };
    if (options->template && *options->template) {
        struct template_set *set = template_set_new(invocation->arena, &(struct template_options){ 0 });
        if (template_parse(set, "--template", text_of(options->template), error) < 0 ||
            template_execute(&out, set, "--template", info, error) < 0)
            return -1;
    } else if (options->is_short) {
        buffer_printf(&out, "%s\n", version);
    } else {
        if (!options->as_helm_3)
            buffer_add_string(&out, PACKAGE_STRING " (works like Helm 4.2)\n");
        add_build_info(&out, info.structure);
    }
    print_text(buffer_text(&out));
    return 0;
}

const struct command command_version = {
    .name = "version",
    .summary = "print the version of hookrun",
    .examples = "hookrun version --short",
    .flags = version_flags,
    .options_size = sizeof(struct version_options),
    .run = version_run,
};
