/* libcurl.h: libcurl, loaded at its first use. Private to http/.
 *
 * Loading it and the thirty libraries behind it takes as long as rendering a chart, which needs none of them. Where
 * configure cannot load it by name, it is linked as usual. The linter also sees it that way, for curl.h's type checks.
 */
#pragma once

#include <curl/curl.h>

/* The function called `name`, which *known remembers. Ends the program if there is none. */
void *libcurl_find(void *_Atomic *known, const char *name);

#if defined(LIBCURL_NAME) && !defined(LINTING)
#define LATE(name)                                        \
    __extension__({                                       \
        static void *_Atomic known_;                      \
        (__typeof__(name) *)libcurl_find(&known_, #name); \
    })

#undef curl_easy_getinfo
#undef curl_easy_setopt
#undef curl_multi_setopt

#define curl_easy_cleanup(...) LATE(curl_easy_cleanup)(__VA_ARGS__)
#define curl_easy_getinfo(...) LATE(curl_easy_getinfo)(__VA_ARGS__)
#define curl_easy_init(...) LATE(curl_easy_init)(__VA_ARGS__)
#define curl_easy_setopt(...) LATE(curl_easy_setopt)(__VA_ARGS__)
#define curl_easy_strerror(...) LATE(curl_easy_strerror)(__VA_ARGS__)
#define curl_free(...) LATE(curl_free)(__VA_ARGS__)
#define curl_getdate(...) LATE(curl_getdate)(__VA_ARGS__)
#define curl_global_init(...) LATE(curl_global_init)(__VA_ARGS__)
#define curl_multi_add_handle(...) LATE(curl_multi_add_handle)(__VA_ARGS__)
#define curl_multi_cleanup(...) LATE(curl_multi_cleanup)(__VA_ARGS__)
#define curl_multi_info_read(...) LATE(curl_multi_info_read)(__VA_ARGS__)
#define curl_multi_init(...) LATE(curl_multi_init)(__VA_ARGS__)
#define curl_multi_perform(...) LATE(curl_multi_perform)(__VA_ARGS__)
#define curl_multi_poll(...) LATE(curl_multi_poll)(__VA_ARGS__)
#define curl_multi_remove_handle(...) LATE(curl_multi_remove_handle)(__VA_ARGS__)
#define curl_multi_setopt(...) LATE(curl_multi_setopt)(__VA_ARGS__)
#define curl_url(...) LATE(curl_url)(__VA_ARGS__)
#define curl_url_cleanup(...) LATE(curl_url_cleanup)(__VA_ARGS__)
#define curl_url_get(...) LATE(curl_url_get)(__VA_ARGS__)
#define curl_url_set(...) LATE(curl_url_set)(__VA_ARGS__)
#endif
