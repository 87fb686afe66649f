#include "cli/commands/help.h"
#include "cli/output/print.h"
#include "cli/plugin_call.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* Trouble with our output must not end a release half way, nor may a socket take the place of a closed stream. */
static void protect_standard_streams(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

static int run(struct invocation *invocation, const char *program, const struct strings *words, struct error **error)
{
    struct arena *arena = invocation->arena;
    struct command_line line;
    if (plugin_call_if_named(arena, program, words, error) < 0 ||
        command_line_parse(&line, arena, &command_root, words, error) < 0)
        return -1;
    if (line.global->help || !line.command->run) {
        help_print(&line, arena);
        return 0;
    }
    if (command_line_check_operands(&line, arena, error) < 0 ||
        flag_set_fill_defaults(arena, &line.flags, &print_warnings, error) < 0)
        return -1;
    line.global->program = program;
    global_options_finish(line.global, arena);

    invocation->command = line.command->name;
    invocation->global = line.global;
    invocation->options = line.options;
    invocation->operands = line.operands;
    vector_each(bound, &line.flags) {
        if (bound->given)
            vector_push(arena, &invocation->given, bound->flag->name);
    }
    return line.command->run(invocation, error);
}

int main(int argc, char **argv)
{
    protect_standard_streams();
    cleanup_arena struct arena *arena = arena_new();
    struct strings words = { 0 };
    for (int i = 1; i < argc; i++)
        vector_push(arena, &words, argv[i]);
    if (argc == 2 && string_equal(argv[1], "--version"))
        words.items[0] = "version";

    cleanup_error struct error *error = NULL;
    struct invocation invocation = { arena };
    if (run(&invocation, argc ? argv[0] : PACKAGE, &words, &error) < 0 || print_finish(&error) < 0) {
        print_failure(error);
        return 1;
    }
    return invocation.exit_status;
}
