/* A plugin.yaml, and the command line that is made from it. */
#include "plugin/run.h"

static struct strings no_variables(UNUSED struct arena *arena, UNUSED const void *context)
{
    return (struct strings){ 0 };
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    const struct plugin *plugin = plugin_parse(arena, "folder", (struct text){ (const char *)data, size });
    const struct plugin_catalog catalog = { arena, "", no_variables };
    plugin_prepare(&(struct process){ 0 }, &catalog, plugin, &(struct strings){ 0 }, NULL);
    plugin_downloader_for(plugin, TEXT("s3"));
    return 0;
}
