/* A tar archive, and the chart in it. Each block that looks like a header gets its checksum put right first, or
 * hardly any change to one would get past it. */
#include "base/gzip.h"
#include "chart/values.h"

#include <stdio.h>

enum { BLOCK_SIZE = 512, CHECKSUM_OFFSET = 148, CHECKSUM_SIZE = 8, MAGIC_OFFSET = 257 };

static void mend_checksum(char *block)
{
    unsigned sum = 0;
    memset(block + CHECKSUM_OFFSET, ' ', CHECKSUM_SIZE);
    for (size_t i = 0; i < BLOCK_SIZE; i++)
        sum += (unsigned char)block[i];
    snprintf(block + CHECKSUM_OFFSET, CHECKSUM_SIZE, "%06o", sum);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    char *bytes = arena_string(arena, (struct text){ (const char *)data, size });
    for (size_t offset = 0; offset + BLOCK_SIZE <= size; offset += BLOCK_SIZE)
        if (bytes[offset + MAGIC_OFFSET] == 'u')
            mend_checksum(bytes + offset);

    cleanup_buffer struct buffer archive = { 0 };
    gzip_compress(&archive, (struct text){ bytes, size }, GZIP_FAST);
    const struct warnings silence = { 0 };
    struct chart *chart;
    struct map *values;
    if (chart_load_archive(&chart, arena, buffer_text(&archive), &silence, NULL) == 0 &&
        chart_resolve_dependencies(chart, arena, NULL, &silence, NULL) == 0)
        values_coalesce(&values, arena, chart, NULL, &silence, NULL);
    return 0;
}
