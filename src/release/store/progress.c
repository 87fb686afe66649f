#include "release/store/progress.h"

#include "base/gzip.h"
#include "gocompat/duration.h"
#include "value/fields.h"
#include "value/json.h"

#include <inttypes.h>

/* Raised only for a change that an older hookrun would misread. Fields may be added without. */
#define FORMAT 1

const char *step_result_describe(struct arena *arena, const struct step_result *result, int64_t now)
{
    return arena_printf(arena, "it %s %s ago, in the run that was cut short",
                        result->outcome.state == HOOK_SUCCEEDED ? "succeeded" : "failed",
                        duration_label(SECONDS(MAX(now - result->outcome.completed.seconds, 1))).text);
}

const struct step_result *progress_find(const struct progress *progress, const char *run_id, const char *step,
                                        const char *stamp)
{
    vector_each(result, progress) {
        bool is_the_step =
            *result->step ? string_equal(result->step, step) : stamp && string_equal(result->stamp, stamp);
        if (is_the_step && string_equal(result->run_id, run_id))
            return result;
    }
    return NULL;
}

const struct step_result *progress_find_hook(const struct progress *progress, const char *stamp)
{
    vector_each(result, progress) {
        if (string_equal(result->stamp, stamp))
            return result;
    }
    return NULL;
}

static bool is_outdated_by(const struct step_result *old, const struct step_result *new)
{
    if (!step_result_is_hook(old) || !step_result_is_hook(new))
        return string_equal(old->step, new->step);
    return string_equal(old->run_id, new->run_id) ? string_equal(old->stamp, new->stamp)
                                                  : string_equal(old->event, new->event);
}

void progress_add(struct progress *progress, struct arena *arena, const struct step_result *result)
{
    size_t kept = 0;
    vector_each(old, progress) {
        if (!is_outdated_by(old, result))
            progress->items[kept++] = *old;
    }
    progress->count = kept;
    vector_push(arena, progress, *result);
}

/* The most that each log may keep. */
static size_t log_allowance(const struct progress *progress)
{
    for (size_t allowance = PROGRESS_LOG_LIMIT;; allowance /= 2) {
        size_t total = 0;
        vector_each(result, progress)
            total += MIN(result->log.length, allowance);
        if (total <= PROGRESS_LOG_LIMIT)
            return allowance;
    }
}

static struct text last_lines(struct text log, size_t allowance)
{
    if (log.length <= allowance)
        return log;
    struct text tail = text_from(log, log.length - allowance - 1);
    size_t line_end = text_find(tail, TEXT("\n"));
    return line_end == TEXT_NOT_FOUND ? TEXT("") : text_from(tail, line_end + 1);
}

int progress_encode(struct buffer *out, const struct progress *progress, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    size_t allowance = log_allowance(progress);
    struct list *hooks = list_new(arena, progress->count), *steps = list_new(arena, 0);
    vector_each(result, progress) {
        struct map *fields = map_new_ordered(arena);
        fields_put_string(fields, "run", result->run_id);
        fields_put_string(fields, "step", result->step);
        fields_put_string(fields, "uid", result->uid);
        fields_put_string(fields, "stamp", result->stamp);
        fields_put_string(fields, "event", result->event);
        fields_put_string(fields, "kind", result->kind);
        fields_put_string(fields, "name", result->name);
        fields_put_string(fields, "phase", hook_state_name(result->outcome.state));
        fields_put_time(fields, "started_at", result->outcome.started);
        fields_put_time(fields, "completed_at", result->outcome.completed);
        fields_put(fields, "log", value_string(last_lines(result->log, allowance)));
        list_push(arena, step_result_is_hook(result) ? hooks : steps, value_map(fields));
    }
    struct map *document = map_new_ordered(arena);
    fields_put(document, "format", value_int(FORMAT));
    /* So that each write is one to the server too, which notes when the run was last at work. */
    fields_put_time(document, "written_at", timestamp_now());
    fields_put(document, "hooks", value_list(hooks));
    fields_put(document, "steps", value_list(steps));

    cleanup_buffer struct buffer json = { 0 };
    if (json_write(&json, value_map(document), JSON_RAW_HTML, error) < 0)
        return -1;
    gzip_compress(out, buffer_text(&json), GZIP_FAST);
    return 0;
}

static struct step_result read_result(struct fields_reader *reader, const struct map *fields)
{
    const char *stamp = fields_string(reader, fields, "stamp"), *run_id = fields_string(reader, fields, "run");
    return (struct step_result){
        .run_id = *run_id ? run_id : arena_string(reader->arena, (struct text){ stamp, strcspn(stamp, "/") }),
        .step = fields_string(reader, fields, "step"),
        .uid = fields_string(reader, fields, "uid"),
        .stamp = stamp,
        .event = fields_string(reader, fields, "event"),
        .kind = fields_string(reader, fields, "kind"),
        .name = fields_string(reader, fields, "name"),
        .outcome.state = hook_state_named(fields_text(reader, fields, "phase")),
        .outcome.started = fields_time(reader, fields, "started_at"),
        .outcome.completed = fields_time(reader, fields, "completed_at"),
        .log = fields_text(reader, fields, "log"),
    };
}

int progress_decode(struct progress *out, struct arena *arena, struct text stored, struct error **error)
{
    cleanup_buffer struct buffer json = { 0 };
    struct value document;
    if (gzip_decompress(&json, stored, 64 * MIB, error) < 0 ||
        json_read(&document, arena, buffer_finish(&json, arena), JSON_KEEP_INTEGERS, error) < 0)
        return -1;

    struct fields_reader reader = { arena };
    const struct map *fields = document.kind == VALUE_MAP ? document.map : NULL;
    int64_t format = fields_int(&reader, fields, "format");
    if (format != FORMAT)
        return error_set(error, "it has format %" PRId64 ", and this hookrun reads format %d", format, FORMAT);

    struct progress progress = { 0 };
    const struct list *hooks = fields_maps(&reader, fields, "hooks");
    vector_each(hook, hooks)
        vector_push(arena, &progress, read_result(&reader, hook->map));
    const struct list *steps = fields_maps(&reader, fields, "steps");
    vector_each(step, steps)
        vector_push(arena, &progress, read_result(&reader, step->map));
    if (fields_check(&reader, error) < 0)
        return -1;
    *out = progress;
    return 0;
}
