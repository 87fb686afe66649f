/* server_table.h: lays out the Tables that the API server makes, as kubectl does. */
#pragma once

#include "value/object.h"

/* Adds a section for each heading of an inventory of Tables. */
void server_tables_format(struct buffer *out, json_object *inventory);
