#include "base/memory.h"
#include "base/parallel.h"
#include "gocompat/quote.h"
#include "template/functions/library.h"
#include "template/interpreter.h"

#include <sys/resource.h>

/* Taken for the size of the stack when it is larger, or has no limit. */
#define LARGEST_STACK (8 * MIB)

/* Output of this size is handed over, not copied. */
#define LARGE_OUTPUT (64 * KIB)

#define MEMORY_LIMIT_MESSAGE "rendering needs more than the limit of %zu MiB; look for a loop or a count that runs away"

static void release_stacks(void *resource)
{
    struct template_set *set = resource;
    buffer_free(&set->output);
    free(set->slots.items);
    free(set->values.items);
}

/* The rest of the stack is for our callers, and for functions that walk a deep value. */
static size_t stack_budget(void)
{
    struct rlimit limit;
    bool is_small = getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < LARGEST_STACK;
    return (is_small ? (size_t)limit.rlim_cur : LARGEST_STACK) / 8 * 5;
}

static void add_functions(struct template_set *set, const struct template_function *function)
{
    for (; function && function->name; function++)
        table_set(set->arena, &set->functions, text_of(function->name), (void *)function);
}

struct template_set *template_set_new(struct arena *arena, const struct template_options *options)
{
    struct template_set *set = arena_make(arena, struct template_set);
    set->arena = arena;
    set->options = *options;
    if (!options->memory_limit)
        set->options.memory_limit = TEMPLATE_MEMORY_LIMIT;
    if (!options->step_limit)
        set->options.step_limit = TEMPLATE_STEP_LIMIT;
    set->stack_budget = stack_budget();
    arena_defer(arena, release_stacks, set);

    add_functions(set, builtin_functions);
    add_functions(set, comparison_functions);
    add_functions(set, control_functions);
    for (const struct template_function *const *family = template_library; *family; family++)
        add_functions(set, *family);
    add_functions(set, options->functions);
    return set;
}

/* Output counts twice, because whoever asked for it takes a copy. */
static size_t memory_left(const struct template_set *set)
{
    size_t used = arena_size(set->arena) + 2 * set->output.length + set->slots.count * sizeof(*set->slots.items) +
                  set->values.count * sizeof(*set->values.items);
    return used < set->options.memory_limit ? set->options.memory_limit - used : 0;
}

int set_check_memory(struct template_set *set)
{
    return memory_left(set) ? 0 : set_fail_limit(set, MEMORY_LIMIT_MESSAGE, set->options.memory_limit / MIB);
}

int set_take_steps(struct template_set *set, size_t count)
{
    set->steps += count;
    if (set->steps > set->options.step_limit)
        return set_fail_limit(set, "rendering takes more than the limit of %zu loop turns or %zu template calls",
                              set->options.step_limit, set->options.step_limit / TEMPLATE_CALL_STEPS);
    return set_check_memory(set);
}

int call_reserve(const struct template_call *call, uint64_t count, size_t size, struct error **error)
{
    uint64_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > memory_left(call->set))
        return error_set(error, MEMORY_LIMIT_MESSAGE, call->set->options.memory_limit / MIB);
    return 0;
}

void **call_cache(const struct template_call *call, const void *key)
{
    struct template_set *set = call->set;
    struct text address = { (const char *)&key, sizeof(key) };
    void **slot = (void **)table_get(&set->caches, address);
    if (!slot) {
        slot = arena_make(set->arena, void *);
        table_set(set->arena, &set->caches, arena_text(set->arena, address), (void *)slot);
    }
    return slot;
}

void set_record(struct template_set *set, enum trace_style style, const char *format, ...)
{
    cleanup_buffer struct buffer message = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);

    struct trace_step step = { set->template, set->at, arena_string(set->arena, buffer_text(&message)) };
    vector_push(set->arena, &set->trace.steps, step);
    trace_raise_style(&set->trace, style);
}

const struct definition *set_find_template(const struct template_set *set, struct text name)
{
    const struct definition *blank = NULL, *found;
    for (const struct overlay *overlay = set->overlay; overlay; overlay = overlay->outer) {
        found = table_get(&overlay->file->by_name, name);
        if (found && !found->is_blank)
            return found;
        blank = found ? found : blank;
    }
    found = table_get(&set->templates, name);
    return found ? found : blank;
}

/* Of Go's "template: FILE:LINE: message", Helm shows the position and whatever follows the last ": ". */
static int reword_parse_error(const char *name, const char *message, struct error **error)
{
    const char *position = message + strlen("template: ");
    const char *position_end = strstr(position + strlen(name), ": "), *reason = position_end;
    for (const char *next; (next = strstr(reason + 2, ": "));)
        reason = next;
    return error_set(error, "parse error at (%.*s)%s", (int)(position_end - position), position, reason);
}

struct parsing {
    const struct table *functions;
    const struct template_source *sources;
    struct parsed_file *files;
};

static int parse_one(size_t index, struct arena *arena, void *context, struct error **error)
{
    const struct parsing *parsing = context;
    const struct template_source *source = &parsing->sources[index];
    cleanup_error struct error *failure = NULL;
    if (parse_file(&parsing->files[index], arena, parsing->functions, source->name, source->text, &failure) < 0)
        return reword_parse_error(source->name, failure->message, error);
    return 0;
}

/* At least one, and as many more as are sure to fit in memory. */
static size_t count_to_parse_together(const struct template_set *set, const struct template_source *sources,
                                      size_t count)
{
    size_t taken = 1, length = sources[0].text.length;
    while (taken < count && (length += sources[taken].text.length) <= memory_left(set) / PARSE_BYTES_PER_BYTE)
        taken++;
    return taken;
}

static void add_definitions(struct template_set *set, const struct parsed_file *file)
{
    for (const struct definition *definition = file->definitions; definition; definition = definition->next) {
        if (!definition->is_blank || !table_get(&set->templates, definition->name))
            table_set(set->arena, &set->templates, definition->name, (void *)definition);
    }
}

int template_parse_all(struct template_set *set, const struct template_source *sources, size_t count,
                       struct error **error)
{
    for (size_t together; count; sources += together, count -= together) {
        together = count_to_parse_together(set, sources, count);
        cleanup_free struct parsed_file *files = xcalloc(together, sizeof(*files));
        struct parsing parsing = { &set->functions, sources, files };
        if (parallel_each(set->arena, together, parse_one, &parsing, error) < 0)
            return -1;
        if (!memory_left(set))
            return error_set(error, "%s: " MEMORY_LIMIT_MESSAGE, sources->name, set->options.memory_limit / MIB);
        for (size_t i = 0; i < together; i++)
            add_definitions(set, &files[i]);
    }
    return 0;
}

int template_parse(struct template_set *set, const char *name, struct text source, struct error **error)
{
    return template_parse_all(set, &(struct template_source){ name, source }, 1, error);
}

/* Output seldom has a "<" in it, and memchr is much the faster search. */
static size_t find_no_value(struct text text)
{
    for (const char *at = text.data, *end = at + text.length; (at = memchr(at, '<', (size_t)(end - at))); at++) {
        if (text_has_prefix((struct text){ at, (size_t)(end - at) }, TEXT(NO_VALUE)))
            return (size_t)(at - text.data);
    }
    return TEXT_NOT_FOUND;
}

void add_without_no_value(struct buffer *out, struct text text)
{
    for (size_t found; (found = find_no_value(text)) != TEXT_NOT_FOUND;) {
        buffer_add(out, text_slice(text, 0, found));
        text = text_from(text, found + strlen(NO_VALUE));
    }
    buffer_add(out, text);
}

int template_execute(struct buffer *out, struct template_set *set, const char *name, struct value data,
                     struct error **error)
{
    const struct definition *template = set_find_template(set, text_of(name));
    if (!template)
        return error_set(error, "no template is named %s", quote_text(set->arena, text_of(name)));

    set->stack_base = (uintptr_t)__builtin_frame_address(0);
    set->trace = (struct trace){ 0 };
    set->output.length = set->values.count = 0;
    if (execute_template(set, template, data) < 0)
        return trace_report(&set->trace, error);
    if (!out->data && set->output.length > LARGE_OUTPUT && find_no_value(buffer_text(&set->output)) == TEXT_NOT_FOUND) {
        *out = set->output;
        set->output = (struct buffer){ 0 };
        return 0;
    }
    add_without_no_value(out, buffer_text(&set->output));
    set->output.length = 0;
    return 0;
}
