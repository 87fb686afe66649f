#include "template/functions/library.h"

#include "template/functions/family.h"

const struct template_function *const template_library[] = {
    template_certificate_functions,
    template_date_functions,
    template_decimal_functions,
    template_default_functions,
    template_dict_functions,
    template_document_functions,
    template_encoding_functions,
    template_list_functions,
    template_number_functions,
    template_password_functions,
    template_path_functions,
    template_random_functions,
    template_regex_functions,
    template_string_functions,
    template_type_functions,
    template_url_functions,
    template_version_functions,
    template_word_functions,
    NULL,
};
