#include "http/libcurl.h"

#include "base/file.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <unistd.h>

void *libcurl_find(void *_Atomic *known, const char *name)
{
    void *function = *known;
    if (function)
        return function;
    void *library = dlopen(LIBCURL_NAME, RTLD_LAZY);
    function = library ? dlsym(library, name) : NULL;
    if (!function) {
        file_write_all(STDERR_FILENO, text_of(xprintf("Error: install libcurl 7.76 or later: %s\n", dlerror())));
        _exit(1);
    }
    *known = function;
    return function;
}
