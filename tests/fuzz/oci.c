/* An OCI reference, or a header from a registry. */
#include "source/oci/oci.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    const char *text = arena_string(arena, (struct text){ (const char *)data, size });
    oci_reference_parse(&(struct oci_reference){ 0 }, arena, text, NULL);
    oci_host_parse(&(const char *){ NULL }, arena, text, NULL);
    oci_challenge_parameter(arena, text, "realm");
    oci_next_page(arena, text);
    return 0;
}
