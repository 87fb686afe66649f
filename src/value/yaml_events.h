/* yaml_events.h: libyaml's stream of events, and the wording of errors in it. Private to the YAML reader. */
#pragma once

#include "value/yaml.h"
#include "value/yaml_dialect.h"

struct yaml_events {
    yaml_event_t event; /* the current one */
    const struct yaml_options *options;
    yaml_parser_t parser;
    struct yaml_dialect dialect;
    struct text text; /* empty when the input is a file */
};

/* Reads `file`, or `text` if that is NULL. All are borrowed, and `options` may be NULL. */
void yaml_events_open(struct yaml_events *events, const struct yaml_options *options, FILE *file, struct text text);
void yaml_events_close(struct yaml_events *events);
#define cleanup_yaml_events __attribute__((cleanup(yaml_events_close)))

/* Replaces the current event. */
int yaml_events_next(struct yaml_events *events, struct error **error);

/* Reports a problem with what the document says at `mark`. Helm's wording starts with `origin`, such as "yaml: ". */
int yaml_events_fail(const struct yaml_events *events, yaml_mark_t mark, const char *origin, const char *problem,
                     struct error **error);
