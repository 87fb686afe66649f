#include "base/pipe.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The flag is set in the same step where that is possible, since another thread may be starting a program. */
int pipe_open(struct pipe *out)
{
    int ends[2];
#ifdef __APPLE__
    if (pipe(ends) < 0 || fcntl(ends[0], F_SETFD, FD_CLOEXEC) < 0 || fcntl(ends[1], F_SETFD, FD_CLOEXEC) < 0)
        return -1;
#else
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
#endif
    *out = (struct pipe){ ends[0], ends[1] };
    return 0;
}

void pipe_close_end(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

void pipe_close(struct pipe *pipe)
{
    pipe_close_end(&pipe->reader);
    pipe_close_end(&pipe->writer);
}

struct pipe bell_open(void)
{
    struct pipe bell;
    if (pipe_open(&bell) < 0)
        run_out_of(errno == EMFILE ? "file descriptors; raise `ulimit -n`" : "file descriptors");
    fcntl(bell.reader, F_SETFL, O_NONBLOCK);
    fcntl(bell.writer, F_SETFL, O_NONBLOCK);
    return bell;
}

/* A pipe that is full will wake its reader anyway. */
void bell_ring(const struct pipe *bell)
{
    int saved = errno;
    UNUSED ssize_t written = write(bell->writer, "", 1);
    errno = saved;
}

void bell_reset(const struct pipe *bell)
{
    char bytes[64];
    while (read(bell->reader, bytes, sizeof bytes) == sizeof bytes)
        continue;
}
