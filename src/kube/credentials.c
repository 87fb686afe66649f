#include "kube/credentials.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/utf8.h"

#include <pthread.h>

#define TOKEN_FILE_LIFETIME SECONDS(50)
/* What a plugin has just given, be it an error or a credential that is expired already, stands for this long. All the
 * requests that waited for it get it, and none starts the plugin again. */
#define SHORTEST_LIFETIME SECONDS(1)

struct kube_credentials {
    const struct kube_config *config;
    pthread_mutex_t mutex; /* guards all that follows */
    struct arena *arena;   /* every credential so far: requests in flight may still use an old one */
    VECTOR(struct loop *) loops;

    const struct kube_credential *current;
    int64_t good_until; /* monotonic */
    bool rejected;
    struct error *failure; /* of the plugin's last run */

    pthread_t thread;
    struct pipe dismissal; /* open if there is a thread */
    bool has_thread, plugin_running;
};

static void set_fixed(struct kube_credentials *credentials, const char *authorization)
{
    struct kube_credential *credential = arena_make(credentials->arena, struct kube_credential);
    credential->authorization = arena_strdup(credentials->arena, authorization);
    credential->certificate = credentials->config->tls.certificate;
    credential->key = credentials->config->tls.key;
    credentials->current = credential;
}

/* A failure leaves the earlier token in use. */
static int read_token_file(struct kube_credentials *credentials, struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    const char *path = credentials->config->token_file;
    struct text token;
    credentials->good_until = clock_deadline(TOKEN_FILE_LIFETIME);
    if (file_read(&token, scratch, path, MIB, error) < 0)
        return -1;
    token = text_trim(utf8_from_file(scratch, token));
    if (!token.length)
        return error_set(error, "%s is empty", path);

    const char *authorization = arena_printf(scratch, "Bearer %.*s", TEXT_ARG(token));
    if (!string_equal(authorization, credentials->current->authorization))
        set_fixed(credentials, authorization);
    return 0;
}

int kube_credentials_new(struct kube_credentials **out, const struct kube_config *config, struct error **error)
{
    struct kube_credentials *credentials = xcalloc(1, sizeof(*credentials));
    credentials->config = config;
    credentials->arena = arena_new();
    pthread_mutex_init(&credentials->mutex, NULL);
    if (!config->plugin.command.count) {
        set_fixed(credentials, config->authorization);
        credentials->good_until = NEVER;
    }

    cleanup_error struct error *failure = NULL;
    if (config->token_file && read_token_file(credentials, &failure) < 0 && !config->authorization) {
        kube_credentials_free(credentials);
        return error_set(error, "%s: tokenFile: %s", config->origin, failure->message);
    }
    *out = credentials;
    return 0;
}

void kube_credentials_free(struct kube_credentials *credentials)
{
    if (credentials->has_thread) {
        bell_ring(&credentials->dismissal);
        pthread_join(credentials->thread, NULL);
        pipe_close(&credentials->dismissal);
    }
    pthread_mutex_destroy(&credentials->mutex);
    error_clear(&credentials->failure);
    arena_free(credentials->arena);
    free(credentials);
}

void kube_credentials_join(struct kube_credentials *credentials, struct loop *loop)
{
    pthread_mutex_lock(&credentials->mutex);
    vector_push(credentials->arena, &credentials->loops, loop);
    pthread_mutex_unlock(&credentials->mutex);
}

void kube_credentials_leave(struct kube_credentials *credentials, struct loop *loop)
{
    pthread_mutex_lock(&credentials->mutex);
    vector_each(each, &credentials->loops) {
        if (*each == loop) {
            *each = credentials->loops.items[--credentials->loops.count];
            break;
        }
    }
    pthread_mutex_unlock(&credentials->mutex);
}

static void release_arena(void *arena)
{
    arena_free(arena);
}

static int64_t lifetime_of(const struct kube_credential *credential)
{
    if (!credential->expiry.set)
        return NEVER;
    struct timestamp now = timestamp_now();
    return MAX(SECONDS(credential->expiry.seconds - now.seconds) - now.nanoseconds / 1000000, SHORTEST_LIFETIME);
}

static void *run_plugin(void *context)
{
    struct kube_credentials *credentials = context;
    struct arena *arena = arena_new();
    struct kube_credential *credential = arena_make(arena, struct kube_credential);
    struct error *failure = NULL;
    kube_plugin_run(credential, arena, &credentials->config->plugin, &credentials->dismissal, &failure);

    pthread_mutex_lock(&credentials->mutex);
    arena_defer(credentials->arena, release_arena, arena);
    error_clear(&credentials->failure);
    credentials->failure = failure;
    credentials->good_until = clock_deadline(failure ? SHORTEST_LIFETIME : lifetime_of(credential));
    if (!failure) {
        credentials->current = credential;
        credentials->rejected = false;
    }
    credentials->plugin_running = false;
    vector_each(loop, &credentials->loops)
        loop_wake(*loop);
    pthread_mutex_unlock(&credentials->mutex);
    return NULL;
}

static void refresh(struct kube_credentials *credentials)
{
    if (credentials->config->token_file) {
        read_token_file(credentials, NULL);
        return;
    }
    if (credentials->has_thread)
        pthread_join(credentials->thread, NULL);
    else
        credentials->dismissal = bell_open();
    if (pthread_create(&credentials->thread, NULL, run_plugin, credentials) != 0)
        run_out_of("threads");
    credentials->has_thread = credentials->plugin_running = true;
}

static int get_locked(const struct kube_credential **out, struct kube_credentials *credentials, bool even_expired,
                      struct error **error)
{
    if (!credentials->plugin_running && clock_monotonic() >= credentials->good_until)
        refresh(credentials);

    bool is_fresh = !credentials->plugin_running && !credentials->failure;
    *out = is_fresh || (even_expired && !credentials->rejected) ? credentials->current : NULL;
    if (!*out && !credentials->plugin_running && credentials->failure)
        return error_set(error, "%s", credentials->failure->message);
    return 0;
}

int kube_credentials_get(const struct kube_credential **out, struct kube_credentials *credentials, bool even_expired,
                         struct error **error)
{
    pthread_mutex_lock(&credentials->mutex);
    int result = get_locked(out, credentials, even_expired, error);
    pthread_mutex_unlock(&credentials->mutex);
    return result;
}

bool kube_credentials_reject(struct kube_credentials *credentials, const struct kube_credential *used)
{
    const struct kube_config *config = credentials->config;
    if (!config->token_file && !config->plugin.command.count)
        return false;

    pthread_mutex_lock(&credentials->mutex);
    if (used == credentials->current) {
        credentials->rejected = true;
        credentials->good_until = 0;
    }
    pthread_mutex_unlock(&credentials->mutex);
    return true;
}
