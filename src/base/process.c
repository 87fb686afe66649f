#include "base/process.h"

#include "base/clock.h"
#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIME_TO_OBEY SECONDS(1) /* between SIGTERM and SIGKILL */
#define LONGEST_NAP 50

extern char **environ; /* NOLINT(readability-redundant-declaration): not every libc declares it */

const char *environment_get(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

struct child {
    const struct process *process;
    const char *program;
    const struct pipe *signal_bell;
    int64_t deadline;
    struct pipe input, output;
    pid_t id;
    bool leads_group, has_ended;
    int status;
};

static bool sets_variable(const struct strings *settings, const char *other)
{
    struct text name = { other, strcspn(other, "=") + 1 };
    vector_each(setting, settings) {
        if (text_has_prefix(text_of(*setting), name))
            return true;
    }
    return false;
}

static bool has_terminal(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return terminal >= 0 && close(terminal) == 0;
}

/* Returns an errno value. */
static int spawn(struct child *child)
{
    const struct process *process = child->process;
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
        posix_spawn_file_actions_adddup2(&actions, child->input.reader, STDIN_FILENO);
    if (!process->inherit_output)
        posix_spawn_file_actions_adddup2(&actions, child->output.writer, STDOUT_FILENO);

    /* We ignore SIGPIPE and a thread may block signals; the child should inherit neither. */
    sigset_t none, broken_pipe;
    sigemptyset(&none);
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &broken_pipe);

    /* A group of its own lets us end all that it starts. But only our group may ask for a password on a terminal, and
     * there Ctrl-C reaches them all anyway. */
    child->leads_group = !has_terminal();
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (child->leads_group ? POSIX_SPAWN_SETPGROUP : 0));

    int result = posix_spawnp(&child->id, child->program, &actions, &attributes, (char *const *)arguments.items,
                              (char *const *)environment.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return result;
}

/* Waits for at most `longest` until one of the child's pipes is ready. Fails once it is to be given up. */
static int await_pipes(bool *readable, bool *writable, const struct child *child, int64_t longest, struct error **error)
{
    const struct process *process = child->process;
    int64_t left = child->deadline - clock_monotonic();
    if (left <= 0)
        return error_set(error, "%s did not finish in %gs", child->program, (double)process->timeout / SECONDS(1));

    struct pollfd ends[] = {
        { child->output.reader, POLLIN },
        { child->input.writer, POLLOUT },
        { process->dismissal ? process->dismissal->reader : -1, POLLIN },
        { process->dismissal && signals_are_caught() ? -1 : child->signal_bell->reader, POLLIN },
    };
    poll(ends, ARRAY_LENGTH(ends), (int)MIN(left, longest));
    *readable = ends[0].revents;
    *writable = ends[1].revents;
    bool is_dismissed = ends[2].revents || (ends[3].revents && !(process->dismissal && signals_are_caught()));
    return is_dismissed ? error_set_code(error, ERROR_INTERRUPTED, "%s was interrupted", child->program) : 0;
}

/* Feeds and drains the child at once, since either pipe may fill. */
static int exchange(struct buffer *output, struct child *child, struct error **error)
{
    size_t start = output->length, limit = child->process->output_limit ? child->process->output_limit : 1024 * MIB;
    struct text input = child->process->input;
    fcntl(child->input.writer, F_SETFL, O_NONBLOCK);
    while (output->length - start <= limit) {
        bool readable, writable;
        if (input.length == 0)
            pipe_close_end(&child->input.writer);
        if (await_pipes(&readable, &writable, child, INT_MAX, error) < 0)
            return -1;
        if (writable) {
            ssize_t count = write(child->input.writer, input.data, input.length);
            bool refused = count < 0 && errno != EAGAIN && errno != EINTR;
            input = text_from(input, refused ? input.length : (size_t)MAX(count, 0));
        }
        if (readable) {
            ssize_t count = read(child->output.reader, buffer_reserve(output, 64 * KIB), 64 * KIB);
            if (count == 0 || (count < 0 && errno != EINTR))
                return 0;
            output->length += (size_t)MAX(count, 0);
        }
    }
    return error_set(error, "%s wrote more than the limit of %g MiB", child->program, (double)limit / (double)MIB);
}

/* A program nearly always exits as it closes its output. There is no portable way to poll(2) for one that does not. */
static int await_exit(struct child *child, struct error **error)
{
    pipe_close(&child->input);
    pipe_close(&child->output);
    for (int64_t nap = 1;; nap = MIN(2 * nap, LONGEST_NAP)) {
        pid_t ended = waitpid(child->id, &child->status, WNOHANG);
        child->has_ended = ended != 0;
        if (child->has_ended)
            return ended < 0 ? error_set_errno(error, "wait for %s", child->program) : 0;
        bool unused;
        if (await_pipes(&unused, &unused, child, nap, error) < 0)
            return -1;
    }
}

/* It is asked first, so that it can remove files that it has decrypted. */
static void end_child(struct child *child)
{
    pid_t target = child->leads_group ? -child->id : child->id;
    kill(target, SIGTERM);
    for (int64_t deadline = clock_deadline(TIME_TO_OBEY); clock_monotonic() < deadline; poll(NULL, 0, LONGEST_NAP)) {
        child->has_ended = child->has_ended || waitpid(child->id, NULL, WNOHANG) != 0;
        if (child->has_ended && (!child->leads_group || kill(target, 0) < 0))
            return;
    }
    kill(target, SIGKILL);
    while (!child->has_ended && waitpid(child->id, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static bool is_missing(const char *program)
{
    if (strchr(program, '/'))
        return access(program, F_OK) < 0;
    cleanup_arena struct arena *arena = arena_new();
    for (struct text rest = text_of(environment_get("PATH")), folder; text_split(&folder, &rest, ':');) {
        if (access(arena_printf(arena, "%.*s%s%s", TEXT_ARG(folder), folder.length ? "/" : "", program), F_OK) == 0)
            return false;
    }
    return true;
}

static int run(struct buffer *output, struct child *child, struct error **error)
{
    if (pipe_open(&child->input) < 0 || pipe_open(&child->output) < 0)
        return error_set_errno(error, "run %s", child->program);
    errno = spawn(child);
    if (errno)
        return error_set_errno(error, "run %s", child->program);
    pipe_close_end(&child->input.reader);
    pipe_close_end(&child->output.writer);

    if (exchange(output, child, error) < 0 || await_exit(child, error) < 0) {
        if (!child->has_ended)
            end_child(child);
        return -1;
    }
    if (WIFSIGNALED(child->status))
        return error_set(error, "%s was ended by signal %d", child->program, WTERMSIG(child->status));
    int status = WEXITSTATUS(child->status);
    /* POSIX lets posix_spawn() tell of a missing program only by this status, and under qemu it does. */
    if (status == 127 && is_missing(child->program)) {
        errno = ENOENT;
        return error_set_errno(error, "run %s", child->program);
    }
    return status ? error_set(error, "%s exited with status %d", child->program, status) : 0;
}

int process_run(struct buffer *output, const struct process *process, struct error **error)
{
    struct child child = {
        .process = process,
        .program = process->arguments.items[0],
        .signal_bell = signals_put_off(),
        .deadline = clock_deadline(process->timeout ? process->timeout : NEVER),
        .input = PIPE_CLOSED,
        .output = PIPE_CLOSED,
    };
    int result = run(output, &child, error);
    pipe_close(&child.input);
    pipe_close(&child.output);
    signals_resume();
    return result;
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
