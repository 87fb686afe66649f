#include "chart/names.h"

bool name_is_label(struct text name)
{
    for (size_t i = 0; i < name.length; i++) {
        char byte = name.data[i];
        bool is_inside = i > 0 && i + 1 < name.length;
        if (!ascii_is_lower(byte) && !ascii_is_digit(byte) && !(byte == '-' && is_inside))
            return false;
    }
    return name.length > 0;
}

bool name_is_subdomain(struct text name)
{
    bool is_valid = name.length > 0;
    for (struct text label; is_valid && text_split(&label, &name, '.');)
        is_valid = name_is_label(label);
    return is_valid;
}
