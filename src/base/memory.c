#include "base/memory.h"

#include "base/buffer.h"
#include "base/file.h"

#include <sys/mman.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

void run_out_of(const char *what)
{
    file_write_all(STDERR_FILENO, TEXT("Error: out of "));
    file_write_all(STDERR_FILENO, text_of(what));
    file_write_all(STDERR_FILENO, TEXT("\n"));
    _exit(1);
}

#define HUGE_PAGE (2 * MIB)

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
    if (size < HUGE_PAGE)
        return;
    const size_t into_page = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)memory - into_page, into_page + size, MADV_HUGEPAGE);
#endif
}

void memory_expect_burst(void)
{
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE) && !defined(ARENA_CHECKED)
    enum { RESERVE = 64 * MIB, FIRST_PIECE = 256 * KIB, LARGEST_PIECE = 3 * MIB };
    if (!mallopt(M_ARENA_MAX, 1) || !mallopt(M_TOP_PAD, RESERVE) || !mallopt(M_MMAP_THRESHOLD, LARGEST_PIECE))
        return;
    /* The heap grows by RESERVE to make room for this, which then takes up all that comes before a huge page. */
    static char *spacer;
    spacer = xmalloc(FIRST_PIECE);
    const size_t gap = FIRST_PIECE + HUGE_PAGE - ((uintptr_t)spacer + FIRST_PIECE) % HUGE_PAGE;
    madvise(spacer + gap, RESERVE - HUGE_PAGE, MADV_HUGEPAGE);
    spacer = xrealloc(spacer, gap);
#endif
}
