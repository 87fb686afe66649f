/* Slash-separated paths. The os... forms are the same on every system that we run on. */
#include "base/path.h"
#include "template/functions/family.h"

FUNCTION(path_take_base)
{
    return give_text(result, path_base(call_text(call, 0)));
}

FUNCTION(path_take_extension)
{
    return give_text(result, path_extension(call_text(call, 0)));
}

FUNCTION(path_take_folder)
{
    return give_text(result, path_folder_text(call->arena, call_text(call, 0)));
}

FUNCTION(path_make_clean)
{
    return give_text(result, path_clean_text(call->arena, call_text(call, 0)));
}

FUNCTION(path_is_absolute)
{
    return give(result, value_bool(text_has_prefix(call_text(call, 0), TEXT("/"))));
}

const struct template_function template_path_functions[] = {
    { "base", path_take_base, { ARG_STRING } },
    { "clean", path_make_clean, { ARG_STRING } },
    { "dir", path_take_folder, { ARG_STRING } },
    { "ext", path_take_extension, { ARG_STRING } },
    { "isAbs", path_is_absolute, { ARG_STRING } },
    { "osBase", path_take_base, { ARG_STRING } },
    { "osClean", path_make_clean, { ARG_STRING } },
    { "osDir", path_take_folder, { ARG_STRING } },
    { "osExt", path_take_extension, { ARG_STRING } },
    { "osIsAbs", path_is_absolute, { ARG_STRING } },
    { 0 },
};
