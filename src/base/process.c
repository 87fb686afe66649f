#include "base/process.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): not every libc declares it */

const char *environment_get(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

struct pipe {
    int read, write;
};

static void close_end(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void close_pipe(struct pipe *ends)
{
    close_end(&ends->read);
    close_end(&ends->write);
}

static int open_pipe(struct pipe *out)
{
    int ends[2];
    if (pipe(ends) < 0)
        return -1;
    *out = (struct pipe){ ends[0], ends[1] };
    return fcntl(ends[0], F_SETFD, FD_CLOEXEC) < 0 ? -1 : fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

static bool sets_variable(const struct strings *settings, const char *other)
{
    struct text name = { other, strcspn(other, "=") + 1 };
    vector_each(setting, settings) {
        if (text_has_prefix(text_of(*setting), name))
            return true;
    }
    return false;
}

/* Returns an errno value. */
static int spawn(pid_t *child, const struct process *process, const struct pipe *input, const struct pipe *output)
{
    cleanup_arena struct arena *arena = arena_new();
    struct strings arguments = { 0 }, environment = { 0 };
    vector_each(argument, &process->arguments)
        vector_push(arena, &arguments, *argument);
    vector_each(setting, &process->environment)
        vector_push(arena, &environment, *setting);
    for (char **inherited = environ; *inherited; inherited++) {
        if (!sets_variable(&process->environment, *inherited))
            vector_push(arena, &environment, *inherited);
    }
    vector_push(arena, &arguments, NULL);
    vector_push(arena, &environment, NULL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (!process->inherit_input)
        posix_spawn_file_actions_adddup2(&actions, input->read, STDIN_FILENO);
    if (!process->inherit_output)
        posix_spawn_file_actions_adddup2(&actions, output->write, STDOUT_FILENO);

    /* We ignore SIGPIPE and a thread may block signals; the child should inherit neither. */
    sigset_t none, broken_pipe;
    sigemptyset(&none);
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &broken_pipe);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int result = posix_spawnp(child, process->arguments.items[0], &actions, &attributes, (char *const *)arguments.items,
                              (char *const *)environment.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return result;
}

/* Feeds and drains the child at once, since either pipe may fill. */
static int exchange(struct buffer *output, int *to_child, int from_child, const struct process *process,
                    struct error **error)
{
    const char *program = process->arguments.items[0];
    size_t start = output->length, limit = process->output_limit ? process->output_limit : 1024 * MIB;
    int64_t deadline = clock_deadline(process->timeout ? process->timeout : NEVER);
    struct text input = process->input;
    fcntl(*to_child, F_SETFL, O_NONBLOCK);
    while (output->length - start <= limit) {
        int64_t left = deadline - clock_monotonic();
        if (left <= 0)
            return error_set(error, "%s did not finish in %gs", program, (double)process->timeout / SECONDS(1));
        if (input.length == 0)
            close_end(to_child);
        struct pollfd ends[] = { { from_child, POLLIN }, { *to_child, POLLOUT } };
        if (poll(ends, ARRAY_LENGTH(ends), (int)MIN(left, INT_MAX)) < 0)
            continue;
        if (ends[1].revents) {
            ssize_t count = write(*to_child, input.data, input.length);
            bool refused = count < 0 && errno != EAGAIN && errno != EINTR;
            input = text_from(input, refused ? input.length : (size_t)MAX(count, 0));
        }
        if (ends[0].revents) {
            ssize_t count = read(from_child, buffer_reserve(output, 64 * KIB), 64 * KIB);
            if (count == 0 || (count < 0 && errno != EINTR))
                return 0;
            output->length += (size_t)MAX(count, 0);
        }
    }
    return error_set(error, "%s wrote more than the limit of %g MiB", program, (double)limit / (double)MIB);
}

int process_run(struct buffer *output, const struct process *process, struct error **error)
{
    const char *program = process->arguments.items[0];
    __attribute__((cleanup(close_pipe))) struct pipe to_child = { -1, -1 }, from_child = { -1, -1 };
    pid_t child;
    if (open_pipe(&to_child) < 0 || open_pipe(&from_child) < 0)
        return error_set_errno(error, "run %s", program);
    errno = spawn(&child, process, &to_child, &from_child);
    if (errno)
        return error_set_errno(error, "run %s", program);
    close_end(&to_child.read);
    close_end(&from_child.write);

    cleanup_error struct error *failure = NULL;
    if (exchange(output, &to_child.write, from_child.read, process, &failure) < 0)
        kill(child, SIGKILL);
    close_end(&to_child.write);

    int status;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR)
            return error_set_errno(error, "wait for %s", program);
    }
    if (failure)
        return error_take(error, &failure);
    if (WIFSIGNALED(status))
        return error_set(error, "%s was ended by signal %d", program, WTERMSIG(status));
    return WEXITSTATUS(status) ? error_set(error, "%s exited with status %d", program, WEXITSTATUS(status)) : 0;
}

int process_replace(const struct process *process, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    vector_each(setting, &process->environment) {
        struct text name, value = text_of(*setting);
        text_split(&name, &value, '=');
        setenv(arena_string(arena, name), value.data, true);
    }
    struct strings arguments = { 0 };
    strings_add(arena, &arguments, process->arguments.items, process->arguments.count);
    vector_push(arena, &arguments, NULL);

    /* A signal that we ignore would stay ignored. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    execvp(arguments.items[0], (char *const *)arguments.items);
    return error_set_errno(error, "run %s", arguments.items[0]);
}
