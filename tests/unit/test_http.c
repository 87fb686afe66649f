#include "unit.h"

#include "http/download.h"
#include "http/retry.h"
#include "http/url.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define REPLY(status, headers, body) "HTTP/1.1 " status " X\r\nConnection: close\r\n" headers "\r\n" body
#define HANG_UP ""
#define SAY_NOTHING "..."

/* Gives each connection the next of its replies, which end with NULL, and keeps what it was asked. */
struct server {
    const char *const *replies;
    const char *url;
    int listener;
    pthread_t thread;
    char requests[16][1024];
};

static void *serve(void *context)
{
    struct server *server = context;
    for (size_t i = 0; server->replies[i]; i++) {
        int connection = accept(server->listener, NULL, NULL);
        char *request = server->requests[i], more;
        for (size_t length = 0; !strstr(request, "\r\n\r\n") && read(connection, request + length, 1) == 1;)
            length++;
        if (string_equal(server->replies[i], SAY_NOTHING))
            assert_int_equal(read(connection, &more, 1), 0);
        else
            file_write_all(connection, text_of(server->replies[i]));
        close(connection);
    }
    return NULL;
}

static void stop_server(void *context)
{
    struct server *server = context;
    pthread_join(server->thread, NULL);
    close(server->listener);
}

static struct server *start_server(struct arena *arena, const char *const *replies)
{
    struct server *server = arena_make(arena, struct server);
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    socklen_t size = sizeof(address);
    server->listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(server->listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(server->listener, 8), 0);
    assert_int_equal(getsockname(server->listener, (struct sockaddr *)&address, &size), 0);
    server->url = arena_printf(arena, "http://127.0.0.1:%d", ntohs(address.sin_port));
    server->replies = replies;
    assert_int_equal(pthread_create(&server->thread, NULL, serve, server), 0);
    arena_defer(arena, stop_server, server);
    return server;
}

static void note_progress(size_t received, size_t total, void *context)
{
    assert_true(received <= total);
    *(size_t *)context = received;
}

static void test_get_goes_through_faults(void **state)
{
    static const char *const replies[] = {
        HANG_UP,     REPLY("503", "", "busy"),  REPLY("200", "Content-Length: 9\r\n", "cut"),
        SAY_NOTHING, REPLY("200", "", "whole"), NULL,
    };
    struct http_response response;
    struct http_request request = { .url = start_server(*state, replies)->url, .silence = 500 };
    assert_succeeds(http_get(&response, *state, NULL, &request, error));
    assert_text_is(response.body, "whole");
}

static void test_get_gives_body_headers_and_progress(void **state)
{
    static const char *const replies[] = {
        REPLY("429", "Retry-After: 0\r\n", "later"),
        REPLY("200", "Content-Length: 5\r\nLink: a\r\nlink:  b\r\n", "hello"),
        NULL,
    };
    size_t received = 0;
    struct http_response response;
    struct http_request request = { .url = start_server(*state, replies)->url,
                                    .progress = note_progress,
                                    .context = &received };
    assert_succeeds(http_get(&response, *state, NULL, &request, error));
    assert_text_is(response.body, "hello");
    assert_string_equal(http_header(&response, "LINK", 1), "b");
    assert_null(http_header(&response, "Link", 2));
    assert_int_equal(received, 5);
}

static void test_credentials_stay_with_their_origin(void **state)
{
    static const char *const other_replies[] = { REPLY("200", "", "moved"), NULL };
    struct server *other = start_server(*state, other_replies);
    const char **replies = arena_calloc(*state, 3, sizeof(*replies));
    replies[0] = REPLY("302", "Location: /next\r\n", "");
    replies[1] = arena_printf(*state, REPLY("307", "Location: %s/last\r\n", ""), other->url);
    struct server *first = start_server(*state, replies);

    struct http_response response;
    struct http_request request = { .url = first->url, .authorization = http_basic_authorization(*state, "a", "b") };
    assert_succeeds(http_get(&response, *state, NULL, &request, error));
    assert_text_is(response.body, "moved");
    assert_contains(first->requests[1], "Authorization: Basic YTpi");
    assert_contains(other->requests[0], "GET /last");
    assert_null(strstr(other->requests[0], "Authorization"));
}

static void test_bad_responses(void **state)
{
#define AGAIN REPLY("302", "Location: /\r\n", "")
    static const struct {
        const char *replies[12], *error;
    } cases[] = {
        { { REPLY("404", "", "") }, "HTTP 404" },
        { { REPLY("200", "", "more than ten bytes") }, "larger than 10 bytes" },
        { { REPLY("302", "Location: ftp://127.0.0.1/x\r\n", "") }, "not http or https" },
        { { AGAIN, AGAIN, AGAIN, AGAIN, AGAIN, AGAIN, AGAIN, AGAIN, AGAIN, AGAIN, AGAIN }, "more than 10 redirects" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct http_response response;
        struct http_request request = { .url = start_server(*state, cases[i].replies)->url, .limit = 10 };
        assert_fails(http_get(&response, *state, NULL, &request, error), cases[i].error);
    }
}

static void test_line_breaks_in_headers_are_refused(void **state)
{
    static const char *const no_replies[] = { NULL };
    struct http_response response;
    struct http_request request = { .url = start_server(*state, no_replies)->url, .authorization = "x\r\nMore: y" };
    assert_fails(http_get(&response, *state, NULL, &request, error), "the Authorization header holds a line break");
}

static void test_retry_delay(void **state)
{
    static const struct {
        const char *header;
        unsigned failures;
        int64_t least, most;
    } cases[] = {
        { "None: 0", 1, 10, 20 },
        { "None: 0", 1000, 1000, 2000 },
        { "Retry-After: 3", 1, 3010, 3020 },
        { "Retry-After: 99999", 1, 60010, 60020 },
        { "Retry-After: Thu, 01 Jan 1998 00:00:00 GMT", 1, 10, 20 },
        { "Retry-After: soon", 2, 20, 40 },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct http_response response = { 0 };
        vector_push(*state, &response.headers, cases[i].header);
        assert_in_range(http_retry_delay(&response, cases[i].failures), cases[i].least, cases[i].most);
    }
}

static void test_proxy_from_environment(void **state)
{
    static const struct {
        const char *url, *exemptions, *expected;
    } cases[] = {
        { "https://example.com", "", "secure" },
        { "http://example.com", "", "plain" },
        { "https://localhost:6443", "", "" },
        { "https://127.1.2.3", "", "" },
        { "https://[::1]", "", "" },
        { "https://example.com", "*", "" },
        { "https://a.Example.com", "other, example.com", "" },
        { "https://badexample.com", "example.com", "secure" },
        { "https://example.com", ".example.com", "secure" },
        { "https://a.example.com", "*.example.com", "" },
        { "https://example.com", "example.com:443", "" },
        { "https://example.com", "example.com:8443", "secure" },
        { "https://192.0.2.9", "192.0.2.0/28", "" },
        { "https://192.0.2.17", "192.0.2.0/28,192.0.2.0/x", "secure" },
        { "https://[2001:db8::1]", "2001:db8::/32", "" },
    };
    setenv("HTTPS_PROXY", "secure", 1);
    setenv("HTTP_PROXY", "", 1);
    setenv("http_proxy", "plain", 1);
    unsetenv("no_proxy");
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct url url;
        setenv("NO_PROXY", cases[i].exemptions, 1);
        assert_succeeds(url_parse(&url, *state, cases[i].url, error));
        if (!string_equal(url_proxy(&url), cases[i].expected))
            fail_msg("%s with NO_PROXY=%s", cases[i].url, cases[i].exemptions);
    }
}

static void test_url_label_has_no_credential(void **state)
{
    struct url url;
    assert_succeeds(url_parse(&url, *state, "https://me:secret@example.com:8/a?signature=secret", error));
    assert_string_equal(url_label(*state, &url), "https://example.com:8/a");
    assert_fails(url_parse(&url, *state, "https://me:secret@", error), "not a valid URL");
}

static void test_urls_are_read_as_go_reads_them(void **state)
{
    static const struct {
        const char *written, *whole, *user;
    } cases[] = {
        { "http://me@example.com:p w@host/My Project", "http://me%40example.com:p%20w@host/My%20Project",
          "me@example.com" },
        { "http://a%2Fb:@host/a%2Fb/@c+d", "http://a%2Fb:@host/a%2Fb/@c+d", "a/b" },
        { "https://[::1]:8/\xC3\xA9{}", "https://[::1]:8/%C3%A9%7B%7D" },
        { "https://host?policy={\"a|b\"}&to=me@host c", "https://host?policy={\"a|b\"}&to=me@host%20c" },
        { "https://host/a\r\nb", "https://host/a%0D%0Ab" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct url url;
        assert_succeeds(url_parse(&url, *state, cases[i].written, error));
        if (!string_equal(url.whole, cases[i].whole) || !string_equal(url.user, cases[i].user))
            fail_msg("%s: got %s", cases[i].written, url.whole);
    }
}

static void test_where_credentials_may_go(UNUSED void **state)
{
    static const struct {
        const char *home, *url;
        bool expected;
    } cases[] = {
        { "https://example.com/a", "https://EXAMPLE.com:443/b", true },
        { "http://example.com", "https://example.com", true },
        { "http://example.com:8080", "https://example.com:8443", true },
        { "https://example.com", "http://example.com" },
        { "https://example.com", "http://example.com:443" },
        { "https://example.com", "https://example.com:8443" },
        { "http://example.com", "https://a.example.com" },
        { "https://example.com", "https://example.com@example.org" },
        { "https://example.com", "https://example.org#@example.com" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        if (url_may_get_credentials(cases[i].url, cases[i].home) != cases[i].expected)
            fail_msg("from %s to %s", cases[i].home, cases[i].url);
    }
}

struct marker {
    struct timer timer;
    struct buffer *trace;
    char letter;
};

static void mark(void *context)
{
    struct marker *marker = context;
    buffer_add_byte(marker->trace, marker->letter);
}

static void test_timers(UNUSED void **state)
{
    cleanup_loop struct loop *loop = loop_new();
    cleanup_buffer struct buffer trace = { 0 };
    struct marker markers[6];
    for (size_t i = 0; i < ARRAY_LENGTH(markers); i++)
        markers[i] = (struct marker){ { mark, &markers[i] }, &trace, (char)('a' + i) };

    int64_t now = clock_monotonic();
    timer_start(&markers[0].timer, loop, NEVER);
    timer_start(&markers[1].timer, loop, AT_ONCE);
    timer_start(&markers[2].timer, loop, AT_ONCE);
    timer_start(&markers[3].timer, loop, now + 10);
    timer_start(&markers[4].timer, loop, now + 20);
    timer_start(&markers[0].timer, loop, now + 30);
    timer_start_on_wake(&markers[5].timer, loop);
    timer_stop(&markers[3].timer);
    while (trace.length < 4)
        loop_turn(loop, NEVER);
    assert_text_is(buffer_text(&trace), "bcea");

    loop_wake(loop);
    loop_turn(loop, NEVER);
    assert_text_is(buffer_text(&trace), "bceaf");
}

static void test_first_signal_only_wakes(UNUSED void **state)
{
    cleanup_loop struct loop *loop = loop_new();
    loop_catch_signals(loop);
    raise(SIGTERM);
    loop_turn(loop, NEVER);
    assert_int_equal(loop_signal(loop), SIGTERM);
    loop_acknowledge_signal(loop);
    assert_int_equal(loop_signal(loop), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_get_goes_through_faults),
        unit_test_with_arena(test_get_gives_body_headers_and_progress),
        unit_test_with_arena(test_credentials_stay_with_their_origin),
        unit_test_with_arena(test_bad_responses),
        unit_test_with_arena(test_line_breaks_in_headers_are_refused),
        unit_test_with_arena(test_retry_delay),
        unit_test_with_arena(test_proxy_from_environment),
        unit_test_with_arena(test_url_label_has_no_credential),
        unit_test_with_arena(test_urls_are_read_as_go_reads_them),
        cmocka_unit_test(test_where_credentials_may_go),
        cmocka_unit_test(test_timers),
        cmocka_unit_test(test_first_signal_only_wakes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
