/* names.h: the forms that Kubernetes demands of names. Their length is the caller's to check. */
#pragma once

#include "base/text.h"

/* Lower-case letters and digits, with dashes between them. */
bool name_is_label(struct text name);

/* Labels joined by dots. */
bool name_is_subdomain(struct text name);
