#include "secrets/embedded.h"

#include "base/encoding.h"
#include "gocompat/uri.h"
#include "value/object.h"

/* Bounds the work on a value that is one long word. */
#define LONGEST_CREDENTIAL (4 * KIB)
/* A user's name without a password is taken for a token from this length. */
#define SHORTEST_TOKEN 16

#define SPACE " \t\r\n"

struct search {
    struct credentials *found;
    struct arena *arena;
};

static void add(const struct search *search, struct text credential)
{
    struct text decoded = uri_decode(search->arena, credential);
    vector_push(search->arena, search->found, credential);
    if (!text_equal(decoded, credential))
        vector_push(search->arena, search->found, decoded);
}

static struct text up_to_any(struct text text, struct text stops)
{
    size_t length = 0;
    while (length < MIN(text.length, LONGEST_CREDENTIAL) && !text_contains_byte(stops, text.data[length]))
        length++;
    return text_slice(text, 0, length);
}

/* The pair counts too, since basic authentication sends it in base64. */
static void add_login(const struct search *search, struct text login)
{
    size_t colon = text_find(login, TEXT(":"));
    if (colon != TEXT_NOT_FOUND && colon + 1 < login.length) {
        add(search, login);
        add(search, text_from(login, colon + 1));
    } else if (login.length >= SHORTEST_TOKEN && !text_contains_byte(login, '/')) {
        add(search, text_slice(login, 0, MIN(colon, login.length)));
    }
}

/* People leave "@" and "/" unescaped in passwords, so any "@" may be the one that ends the login. */
static void find_in_urls(const struct search *search, struct text rest)
{
    for (size_t found; (found = text_find(rest, TEXT("://"))) != TEXT_NOT_FOUND;) {
        rest = text_from(rest, found + strlen("://"));
        struct text url = up_to_any(rest, TEXT(SPACE "\""));
        url.length = MIN(url.length, text_find(url, TEXT("://")));
        for (size_t end = 0; end < url.length; end++) {
            if (url.data[end] == '@')
                add_login(search, text_slice(url, 0, end));
        }
    }
}

/* user:password@tcp(host)/name, which has no scheme. */
static void find_in_data_sources(const struct search *search, struct text rest)
{
    for (size_t end; (end = text_find(rest, TEXT("@tcp("))) != TEXT_NOT_FOUND; rest = text_from(rest, end + 1)) {
        size_t start = end;
        while (start && !text_contains_byte(TEXT(SPACE "\""), rest.data[start - 1]))
            start--;
        add_login(search, text_slice(rest, start, end));
    }
}

static bool ends_with(struct text name, const char *word)
{
    size_t length = strlen(word);
    return name.length >= length && text_equal_ignoring_case(text_from(name, name.length - length), text_of(word));
}

static bool names_credential(struct text name)
{
    static const char *const endings[] = {
        "password", "passwd",  "pass",      "pwd",        "passphrase", "secret",     "token",      "apikey",
        "api_key",  "api-key", "accesskey", "access_key", "secretkey",  "secret_key", "accountkey", "private_key",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(endings); i++) {
        if (ends_with(name, endings[i]))
            return true;
    }
    return false;
}

/* `rest` starts with the opening quote. */
static struct text unquote(struct arena *arena, struct text rest)
{
    cleanup_object json_object *string = NULL;
    struct text json = text_slice(rest, 0, MIN(rest.length, LONGEST_CREDENTIAL));
    if (rest.data[0] == '"' && object_parse_next(&string, &json, NULL) == 0)
        return arena_text(arena, object_text(string));
    return up_to_any(text_from(rest, 1), text_slice(rest, 0, 1));
}

/* Without quotes, only the syntax around it could tell where the value ends. So each likely end gives one. */
static void add_setting(const struct search *search, struct text name, struct text rest)
{
    bool is_quoted = text_has_prefix(rest, TEXT("\"")) || text_has_prefix(rest, TEXT("'"));
    struct text value = is_quoted ? unquote(search->arena, rest) : up_to_any(rest, TEXT(SPACE));
    struct buffer login = { 0 };
    if (!names_credential(name)) {
        bool is_encoded = base64_decode(&login, value, NULL) == 0;
        struct text decoded = buffer_finish(&login, search->arena);
        if (is_encoded && text_contains_byte(decoded, ':'))
            add_login(search, decoded);
        return;
    }
    add(search, value);
    if (!is_quoted) {
        add(search, up_to_any(value, TEXT("&;,\"'")));
        add(search, up_to_any(rest, TEXT(";\r\n")));
    }
}

/* NAME=VALUE and NAME: VALUE, as in JSON, YAML, INI files, queries and connection strings. A docker config's "auth" is
 * a login in base64. */
static void find_in_settings(const struct search *search, struct text text)
{
    for (size_t sign = 0; sign < text.length; sign++) {
        if (text.data[sign] != '=' && text.data[sign] != ':')
            continue;
        struct text name = text_slice(text, 0, sign), rest = text_from(text, sign + 1);
        while (name.length && text_contains_byte(TEXT(" \t\"'"), name.data[name.length - 1]))
            name.length--;
        text_take_span(&rest, TEXT(" \t"));
        if (names_credential(name) || ends_with(name, "auth"))
            add_setting(search, name, rest);
    }
}

void embedded_find(struct credentials *out, struct arena *arena, struct text value)
{
    struct search search = { out, arena };
    find_in_urls(&search, value);
    find_in_data_sources(&search, value);
    find_in_settings(&search, value);
}
