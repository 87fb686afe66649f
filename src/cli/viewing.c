#include "cli/viewing.h"

#include "cli/output/print.h"
#include "release/store/store.h"

const struct flag viewing_flags[] = {
    { "revision", FLAG_INT, offsetof(struct viewing_options, revision), "show this revision instead of the last" },
    { 0 },
};

const struct flag viewing_output_flags[] = {
    OUTPUT_FLAG(struct viewing_options, output),
    { .type = FLAG_GROUP, .group = viewing_flags },
    { 0 },
};

int viewing_load(struct revision **out, struct session *session, struct error **error)
{
    const struct viewing_options *options = session->options;
    return store_get(out, session->arena, &session->cluster, session->invocation->operands.items[0],
                     MAX(options->revision, 0), error);
}
