/* jsonpath.h: kubectl's JSONPath templates, such as `{.image.tag}{"\n"}`, without filters, slices and ranges. */
#pragma once

#include "value/value.h"

/* Adds the template's text, with each {expression} replaced by what it selects from `root`. */
int jsonpath_format(struct buffer *out, struct text template, struct value root, struct error **error);
