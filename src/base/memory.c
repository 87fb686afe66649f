#include "base/memory.h"

#include "base/buffer.h"
#include "base/file.h"

#include <sys/mman.h>
#include <unistd.h>

void run_out_of(const char *what)
{
    file_write_all(STDERR_FILENO, TEXT("Error: out of "));
    file_write_all(STDERR_FILENO, text_of(what));
    file_write_all(STDERR_FILENO, TEXT("\n"));
    _exit(1);
}

void *must_allocate(void *memory)
{
    if (!memory)
        run_out_of("memory");
    return memory;
}

void *xmalloc(size_t size)
{
    return must_allocate(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
    return must_allocate(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xrealloc(void *memory, size_t size)
{
    return must_allocate(realloc(memory, MAX(size, 1)));
}

char *xprintf(const char *format, ...)
{
    struct buffer out = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&out, format, arguments);
    va_end(arguments);
    return buffer_steal(&out);
}

void memory_will_fill(UNUSED void *memory, UNUSED size_t size)
{
#ifdef MADV_HUGEPAGE
    const size_t into_page = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    if (size >= 2 * MIB)
        madvise((char *)memory - into_page, into_page + size, MADV_HUGEPAGE);
#endif
}
