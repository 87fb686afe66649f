/* Keeps --help and the assembled man pages in step: see man/local.mk. It runs in the build folder. */
#include "unit.h"

#include "cli/commands/help.h"

#include <stdio.h>

struct page {
    const char *name;
    struct strings flags;      /* as they follow Fl: "n", "-namespace" */
    struct strings references; /* pages of section 1 */
};

struct check {
    struct arena *arena;
    struct page page;
    struct strings accepted; /* by the page's command, spelled as in page.flags */
    size_t problems;
};

#define complain(check, ...) (fprintf(stderr, __VA_ARGS__), (check)->problems++)

static struct strings words_of(struct arena *arena, struct text line)
{
    struct strings words = { 0 };
    cleanup_buffer struct buffer plain = { 0 };
    for (struct text word; text_split(&word, &line, ' ');) {
        for (size_t i = 0; i < word.length; i++) {
            if (word.data[i] != '\\')
                buffer_add_byte(&plain, word.data[i]);
        }
        vector_push(arena, &words, buffer_finish(&plain, arena).data);
    }
    return words;
}

/* A page that is missing reads as an empty one. */
static struct page read_page(struct arena *arena, const char *name)
{
    struct page page = { name };
    struct text rest = TEXT(""), line;
    file_read(&rest, arena, arena_printf(arena, "manual/%s.1", name), MIB, NULL);
    while (text_split(&line, &rest, '\n')) {
        struct strings words = words_of(arena, line);
        for (size_t i = 1; i < words.count; i++) {
            const char *macro = words.items[i - 1];
            bool is_section_1 = i + 1 < words.count && string_equal(words.items[i + 1], "1");
            if (is_section_1 && (string_equal(macro, ".Xr") || string_equal(macro, "Xr")))
                vector_push(arena, &page.references, words.items[i]);
            if (string_equal(words.items[0], ".It") && string_equal(macro, "Fl"))
                vector_push(arena, &page.flags, words.items[i]);
        }
    }
    return page;
}

static struct command_line parse(struct arena *arena, const char *command)
{
    struct strings words = words_of(arena, text_of(command));
    assert_string_equal(words.items[0], "hookrun");
    struct command_line line;
    assert_succeeds(
        command_line_parse(&line, arena, &command_root, &(struct strings){ words.items + 1, words.count - 1 }, error));
    return line;
}

/* Reads the rows that start like "  -f, --values FILE" or "      --wait[=...]". */
static struct strings flags_in_help(struct arena *arena, const struct command_line *line)
{
    struct strings flags = { 0 };
    for (struct text rest = help_text(line, arena), row; text_split(&row, &rest, '\n');) {
        bool has_letter = text_has_prefix(row, TEXT("  -"));
        if (!has_letter && !text_has_prefix(row, TEXT("      --")))
            continue;
        const char *name = row.data + strlen("  -f, -");
        vector_push(arena, &flags, arena_string(arena, (struct text){ name, strcspn(name, " [\n") }));
        if (has_letter)
            vector_push(arena, &flags, arena_printf(arena, "%c", row.data[strlen("  -")]));
    }
    return flags;
}

static void check_flags(struct check *check, const char *command)
{
    struct arena *arena = check->arena;
    struct command_line line = parse(arena, command);
    struct strings shown = flags_in_help(arena, &line);
    vector_each(spelling, &shown) {
        if (!strings_contain(&check->page.flags, *spelling))
            complain(check, "man/%s.1 lacks -%s: see man/local.mk\n", check->page.name, *spelling);
        vector_push(arena, &check->accepted, *spelling);
    }
    for (size_t i = 0; i < line.own_flag_count; i++) {
        const struct flag *flag = line.flags.items[i].flag;
        if (flag->type != FLAG_UNSUPPORTED && !strings_contain(&shown, arena_printf(arena, "-%s", flag->name)))
            complain(check, "%s --help lacks --%s\n", command, flag->name);
    }
    vector_each(bound, &line.flags) {
        if (bound->flag->old_name)
            vector_push(arena, &check->accepted, arena_printf(arena, "-%s", bound->flag->old_name));
    }
    for (struct text rest = text_of(line.command->most_used), name; text_split(&name, &rest, ' ');) {
        if (name.length && !flag_set_find(&line.flags, name))
            complain(check, "%s does not take --%.*s, which it calls most used\n", command, TEXT_ARG(name));
    }
}

static void check_examples(struct arena *arena, const char *examples)
{
    for (struct text rest = text_of(examples), example; examples && text_split(&example, &rest, '\n');) {
        struct command_line line = parse(arena, arena_string(arena, example));
        assert_succeeds(command_line_check_operands(&line, arena, error));
    }
}

static void check_command(struct check *check, const char *parent, const struct command *command)
{
    const char *path = arena_printf(check->arena, "%s %s", parent, command->name);
    check_flags(check, path);
    if (!command->examples)
        complain(check, "%s --help opens with no example\n", path);
    check_examples(check->arena, command->examples);
    for (const struct command *const *each = command->subcommands; each && *each; each++) {
        if ((*each)->summary)
            check_command(check, path, *each);
    }
}

static size_t count_problems(struct arena *arena, const char *page, const struct command *command)
{
    struct check check = { arena, read_page(arena, page) };
    if (!check.page.references.count) {
        complain(&check, "man/%s.1 is missing, or names no other page\n", page);
        return check.problems;
    }
    check_flags(&check, "hookrun");
    if (command == &command_root)
        check_examples(arena, command->examples);
    else
        check_command(&check, "hookrun", command);
    vector_each(spelling, &check.page.flags) {
        if (!strings_contain(&check.accepted, *spelling))
            complain(&check, "man/%s.1 has -%s, which the command does not take\n", page, *spelling);
    }
    return check.problems;
}

static void test_pages_have_their_commands_flags_and_no_others(void **state)
{
    size_t problems = count_problems(*state, "hookrun", &command_root);
    for (const struct command *const *command = command_root.subcommands; *command; command++) {
        if ((*command)->summary)
            problems += count_problems(*state, arena_printf(*state, "hookrun-%s", (*command)->name), *command);
    }
    assert_int_equal(problems, 0);
}

static void test_the_first_page_lists_every_command_and_no_others(void **state)
{
    struct check check = { *state, read_page(*state, "hookrun") };
    for (const struct command *const *command = command_root.subcommands; *command; command++) {
        const char *page = arena_printf(*state, "hookrun-%s", (*command)->name);
        if ((*command)->summary && !strings_contain(&check.page.references, page))
            complain(&check, "man/hookrun.1 does not name %s(1)\n", page);
    }
    const struct text prefix = TEXT("hookrun-");
    vector_each(page, &check.page.references) {
        if (text_has_prefix(text_of(*page), prefix) && !command_find(&command_root, *page + prefix.length))
            complain(&check, "man/hookrun.1 names %s(1), which is no command\n", *page);
    }
    assert_int_equal(check.problems, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_pages_have_their_commands_flags_and_no_others),
        unit_test_with_arena(test_the_first_page_lists_every_command_and_no_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
