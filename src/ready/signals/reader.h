/* reader.h: the walk over a status, and the readers of each sort of field that it meets. Private to signals/. */
#pragma once

#include "ready/signals/signals.h"
#include "ready/signals/vocabulary.h"
#include "ready/status.h"

struct reader {
    struct arena *arena;
    json_object *object;
    bool must_finish; /* so that Running is not yet ready */
    struct signals signals;
};

/* A field of the status, or of a part of it. */
struct field {
    json_object *holder;
    const char *key, *path;
    json_object *value;
    enum signal_scope scope; /* of its holder: SCOPE_WHOLE for the status itself */
};

/* The signal is a guess unless `is_certain`. */
void reader_add(struct reader *reader, const char *path, struct signal signal, bool is_certain);
/* Whether `state` is Running, of a kind for which that is not the end. */
bool reader_is_still_running(const struct reader *reader, const char *state);

/* Each of these returns false if the field is not of its sort. */
bool reader_try_conditions(struct reader *reader, const struct field *field);
bool reader_try_count(struct reader *reader, const struct field *field);
