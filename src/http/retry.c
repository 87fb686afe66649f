#include "http/retry.h"

#include "base/encoding.h"
#include "http/libcurl.h"

#include <time.h>

#define FIRST_BACKOFF 20
#define LONGEST_BACKOFF SECONDS(2)
#define LONGEST_RETRY_AFTER_SECONDS 60

bool http_is_passing_fault(const struct http_response *response)
{
    if (response->fault)
        return response->fault == HTTP_CUT || response->fault == HTTP_SILENT;
    int status = response->status;
    return status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505);
}

int64_t http_backoff(unsigned failures)
{
    int64_t ceiling = FIRST_BACKOFF;
    for (unsigned i = 1; i < failures && ceiling < LONGEST_BACKOFF; i++)
        ceiling = MIN(2 * ceiling, LONGEST_BACKOFF);
    return ceiling - (int64_t)random_below((uint64_t)ceiling / 2);
}

/* The header holds seconds or a date. */
static int64_t retry_after(const struct http_response *response)
{
    const char *value = http_header(response, "Retry-After", 0);
    int64_t seconds = 0;
    if (value && !text_to_integer(&seconds, text_of(value)))
        seconds = curl_getdate(value, NULL) - time(NULL);
    return SECONDS(MAX(0, MIN(seconds, LONGEST_RETRY_AFTER_SECONDS)));
}

int64_t http_retry_delay(const struct http_response *response, unsigned failures)
{
    return retry_after(response) + http_backoff(failures);
}
