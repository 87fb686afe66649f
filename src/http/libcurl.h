/* libcurl.h: libcurl, loaded at its first use. Private to http/. */
#pragma once

#include "base/late.h"

#include <curl/curl.h>

#if defined(LIBCURL_NAME) && !defined(LINTING)
#define FROM_LIBCURL(name) LATE(LIBCURL_NAME, name)

#undef curl_easy_getinfo
#undef curl_easy_setopt
#undef curl_multi_setopt

#define curl_easy_cleanup FROM_LIBCURL(curl_easy_cleanup)
#define curl_easy_getinfo FROM_LIBCURL(curl_easy_getinfo)
#define curl_easy_init FROM_LIBCURL(curl_easy_init)
#define curl_easy_setopt FROM_LIBCURL(curl_easy_setopt)
#define curl_easy_strerror FROM_LIBCURL(curl_easy_strerror)
#define curl_free FROM_LIBCURL(curl_free)
#define curl_getdate FROM_LIBCURL(curl_getdate)
#define curl_global_init FROM_LIBCURL(curl_global_init)
#define curl_multi_add_handle FROM_LIBCURL(curl_multi_add_handle)
#define curl_multi_cleanup FROM_LIBCURL(curl_multi_cleanup)
#define curl_multi_info_read FROM_LIBCURL(curl_multi_info_read)
#define curl_multi_init FROM_LIBCURL(curl_multi_init)
#define curl_multi_perform FROM_LIBCURL(curl_multi_perform)
#define curl_multi_poll FROM_LIBCURL(curl_multi_poll)
#define curl_multi_remove_handle FROM_LIBCURL(curl_multi_remove_handle)
#define curl_multi_setopt FROM_LIBCURL(curl_multi_setopt)
#define curl_url FROM_LIBCURL(curl_url)
#define curl_url_cleanup FROM_LIBCURL(curl_url_cleanup)
#define curl_url_get FROM_LIBCURL(curl_url_get)
#define curl_url_set FROM_LIBCURL(curl_url_set)
#endif
