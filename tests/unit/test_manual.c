/* Keeps the flag tables and the man pages in step. A page documents a flag with an item such as
 *     .It Fl n , Fl -namespace Ar NAME
 * The flags of a shared group may instead be on one other page, which the command's page names with .Xr. */
#include "unit.h"

#include "cli/command.h"
#include "cli/options/global_options.h"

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
    file_read(&rest, arena, source_path(arena, arena_printf(arena, "man/%s.1", name)), MIB, NULL);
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

static bool is_on_a_named_page(const struct check *check, const char *spelling)
{
    vector_each(name, &check->page.references) {
        struct page other = read_page(check->arena, *name);
        if (strings_contain(&other.flags, spelling))
            return true;
    }
    return false;
}

static void check_table(struct check *check, const struct flag *table, bool is_shared)
{
    for (const struct flag *flag = table; flag && flag->type; flag++) {
        if (flag->type == FLAG_GROUP) {
            check_table(check, flag->group, true);
            continue;
        }
        if (flag->old_name)
            vector_push(check->arena, &check->accepted, arena_printf(check->arena, "-%s", flag->old_name));
        const char *spellings[] = { arena_printf(check->arena, "-%s", flag->name),
                                    arena_printf(check->arena, "%c", flag->letter) };
        for (size_t i = 0; i < ARRAY_LENGTH(spellings) && *spellings[i]; i++) {
            vector_push(check->arena, &check->accepted, spellings[i]);
            if (flag->type != FLAG_UNSUPPORTED && !strings_contain(&check->page.flags, spellings[i]) &&
                !(is_shared && is_on_a_named_page(check, spellings[i])))
                complain(check, "man/%s.1 lacks -%s\n", check->page.name, spellings[i]);
        }
    }
}

static void check_command(struct check *check, const struct command *command)
{
    check_table(check, command->flags, false);
    for (const struct command *const *each = command->subcommands; each && *each; each++)
        check_command(check, *each);
}

static size_t count_problems(struct arena *arena, const char *page, const struct command *command)
{
    struct check check = { arena, read_page(arena, page) };
    if (!check.page.references.count) {
        complain(&check, "man/%s.1 is missing, or names no other page\n", page);
        return check.problems;
    }
    bool is_root = command == &command_root;
    check_table(&check, global_flags, !is_root);
    if (!is_root)
        check_command(&check, command);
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
