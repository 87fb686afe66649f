/* yaml_dialect.h: makes libyaml read what Helm's scanner reads. Private to the YAML reader.
 *
 * The two differ in a few corners. Helm takes "\'" and refuses "\/"; in [ ] and { } it takes a word that ends in a
 * colon and refuses one with a question mark; it refuses %YAML 1.2; and a byte order mark after the start is text to
 * it. So such characters are hidden from libyaml behind Unicode noncharacters, and dealt with once it is known what
 * kind of scalar they are in. */
#pragma once

#include "base/buffer.h"

#include <yaml.h>

struct yaml_dialect {
    struct buffer disguised; /* the input, if anything in it had to be hidden */
    struct buffer closers;   /* the ] or } of each flow collection that is open */
};

/* The text for libyaml to read. It lasts until yaml_dialect_free(). */
struct text yaml_dialect_prepare(struct yaml_dialect *dialect, struct text text);
void yaml_dialect_free(struct yaml_dialect *dialect);

/* Puts each event right, in place. If Helm would have refused it, returns false with the parser's error set. */
bool yaml_dialect_restore(struct yaml_dialect *dialect, yaml_parser_t *parser, yaml_event_t *event);
