#include "source/oci/registry_session.h"

#include "base/encoding.h"
#include "base/utf8.h"
#include "chart/shape.h"
#include "http/url.h"
#include "value/json.h"

#define MAX_EXPLANATION 500

const char *registry_url(const struct registry *registry, const char *collection, const char *item)
{
    return arena_printf(registry->client->arena, "%s%s/%s/%s", registry->api, registry->reference.path, collection,
                        item);
}

/* A store that fails, such as a helper that is not installed, must not put public charts out of reach. */
static struct credentials credentials_for(const struct registry *registry)
{
    struct credentials credentials = { registry->access.username, registry->access.password };
    cleanup_error struct error *failure = NULL;
    if (!access_has_credentials(&registry->access) &&
        credentials_find(&credentials, registry->client, registry->reference.host, &failure) < 0)
        warnings_add(&registry->client->warnings, "going on without a login: %s", failure->message);
    return credentials;
}

static void add_parameter(struct buffer *form, const char *name, const char *value)
{
    if (!is_given(value))
        return;
    buffer_printf(form, "%s%s=", form->length ? "&" : "", name);
    url_encode(form, text_of(value));
}

/* A push starts with a read, but asks for all that it will need: some registries refuse a weak token for good. */
static struct strings scopes_for(const struct registry *registry, const char *challenge)
{
    struct arena *arena = registry->client->arena;
    struct strings scopes = { 0 };
    for (struct text rest = text_of(oci_challenge_parameter(arena, challenge, "scope")), scope;
         text_split(&scope, &rest, ' ');) {
        if (scope.length)
            vector_push(arena, &scopes, arena_string(arena, scope));
    }
    if (!registry->reference.path || (scopes.count && !registry->is_pushing))
        return scopes;
    const char *own =
        arena_printf(arena, "repository:%s:pull%s", registry->reference.path, registry->is_pushing ? ",push" : "");
    if (!strings_contain(&scopes, own))
        vector_push(arena, &scopes, own);
    return scopes;
}

/* Docker's token protocol takes a password by GET, and a refresh token by OAuth's POST. */
static void fill_token_request(struct http_request *request, const struct registry *registry, const char *challenge,
                               const struct credentials *credentials)
{
    struct arena *arena = registry->client->arena;
    const struct strings scopes = scopes_for(registry, challenge);
    cleanup_buffer struct buffer form = { 0 };
    add_parameter(&form, "service", oci_challenge_parameter(arena, challenge, "service"));
    if (is_given(credentials->password) && !is_given(credentials->username)) {
        add_parameter(&form, "scope", strings_join(arena, &scopes, " "));
        add_parameter(&form, "grant_type", "refresh_token");
        add_parameter(&form, "refresh_token", credentials->password);
        add_parameter(&form, "client_id", PACKAGE_NAME);
        vector_push(arena, &request->headers, "Content-Type: application/x-www-form-urlencoded");
        request->method = "POST";
        request->body = buffer_finish(&form, arena);
        return;
    }
    vector_each(scope, &scopes)
        add_parameter(&form, "scope", *scope);
    request->url =
        arena_printf(arena, "%s%c%s", request->url, strchr(request->url, '?') ? '&' : '?', buffer_string(&form));
    if (is_given(credentials->username))
        request->authorization = http_basic_authorization(arena, credentials->username, credentials->password);
}

static int get_token(const char **out, const struct registry *registry, const char *challenge,
                     const struct credentials *credentials, struct error **error)
{
    struct arena *arena = registry->client->arena;
    const char *realm = oci_challenge_parameter(arena, challenge, "realm");
    struct url service;
    if (!realm || url_parse(&service, arena, realm, NULL) < 0)
        return error_set(error, "the registry asks for a token, but does not say where to get one");
    if (!string_equal(service.scheme, "https") && !registry->access.plain_http)
        return error_set(error, "the registry's token service, %s, does not use HTTPS", url_label(arena, &service));

    struct download download;
    struct value answer = VALUE_NONE;
    if (client_prepare(&download, registry->client, &registry->access, realm, error) < 0)
        return -1;
    fill_token_request(&download.request, registry, challenge, credentials);
    if (client_run(registry->client, &download, error) < 0)
        return -1;

    json_read(&answer, arena, download.response.body, 0, NULL);
    struct text token = value_text(value_at(answer, "access_token"));
    if (!token.length)
        token = value_text(value_at(answer, "token"));
    *out = arena_string(arena, token);
    return token.length ? 0 : error_set(error, "%s gave no token", url_label(arena, &service));
}

/* NULL unless the response asks for this kind of login. */
static const char *find_challenge(const struct http_response *response, struct text scheme)
{
    const char *challenge;
    for (size_t i = 0; (challenge = http_header(response, "WWW-Authenticate", i)); i++) {
        if (text_equal_ignoring_case((struct text){ challenge, strcspn(challenge, " ") }, scheme))
            break;
    }
    return challenge;
}

static int answer_challenge(struct registry *registry, const struct http_response *response,
                            const struct credentials *credentials, struct error **error)
{
    struct arena *arena = registry->client->arena;
    const char *challenge = find_challenge(response, TEXT("Bearer")), *token = credentials->access_token;
    if (challenge && !token && get_token(&token, registry, challenge, credentials, error) < 0)
        return -1;
    if (challenge)
        registry->authorization = arena_printf(arena, "Bearer %s", token);
    else if (is_given(credentials->password))
        registry->authorization = http_basic_authorization(arena, credentials->username, credentials->password);
    return 0;
}

/* The status alone does not tell a full quota from a tag that may not be replaced. */
static void add_explanation(struct error **error, struct text body)
{
    cleanup_arena struct arena *arena = arena_new();
    struct value answer;
    if (json_read(&answer, arena, body, 0, NULL) < 0 || answer.kind != VALUE_MAP)
        return;
    vector_each(each, shape_list(answer.map, "errors")) {
        struct text message = utf8_cut(value_text(value_at(*each, "message")), MAX_EXPLANATION);
        if (message.length) {
            error_append(error, " (%.*s)", TEXT_ARG(message));
            return;
        }
    }
}

static int attempt(const struct registry *registry, struct download *download, struct error **error)
{
    download->request.authorization = registry->authorization;
    if (client_run(registry->client, download, error) == 0)
        return 0;
    if (download->response.fault == HTTP_CUT && !download->response.status && !registry->access.plain_http)
        error_append(error, "; a registry without TLS needs --plain-http");
    if (download->response.status != 401 && download->response.status != 404)
        add_explanation(error, download->response.body);
    return -1;
}

int registry_run(struct registry *registry, struct download *download, struct error **error)
{
    if (!url_may_get_credentials(download->request.url, registry->api))
        return error_set(error, "the registry points to another host, %s",
                         client_label(registry->client, download->request.url));

    cleanup_error struct error *failure = NULL;
    if (attempt(registry, download, &failure) == 0)
        return 0;
    /* Another host that a redirect led to has no say in where credentials go. */
    if (download->response.status != 401 || download->left_origin)
        return error_take(error, &failure);
    error_clear(&failure);

    const struct credentials credentials = credentials_for(registry);
    if (answer_challenge(registry, &download->response, &credentials, &failure) == 0 &&
        attempt(registry, download, &failure) == 0)
        return 0;
    if (error_is(failure, ERROR_FORBIDDEN) && (is_given(credentials.password) || credentials.access_token))
        error_append(&failure, ": unauthorized; check the username and password, and what they give access to");
    else if (error_is(failure, ERROR_FORBIDDEN))
        error_append(&failure, ": unauthorized; try 'hookrun registry login %s'", registry->reference.host);
    return error_take(error, &failure);
}
