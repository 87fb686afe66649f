#include "base/late.h"

#include "base/file.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <unistd.h>

void *late_find(void *_Atomic *known, const char *library, const char *name)
{
    void *function = *known;
    if (function)
        return function;
    void *handle = dlopen(library, RTLD_LAZY);
    function = handle ? dlsym(handle, name) : NULL;
    if (!function) {
        file_write_all(STDERR_FILENO, text_of(xprintf("Error: install or update %s: %s\n", library, dlerror())));
        _exit(1);
    }
    *known = function;
    return function;
}
