#include "http/legacy.h"

#include "base/file.h"
#include "base/table.h"

#include <pthread.h>

static void close_file(void *file)
{
    fclose(file);
}

static char *write_nameless_file(struct arena *arena, struct text contents)
{
    FILE *file;
    if (file_open_temporary(&file, NULL) < 0)
        return NULL;
    arena_defer(arena, close_file, file);
    return file_write_all(fileno(file), contents) < 0 ? NULL : arena_printf(arena, "/dev/fd/%d", fileno(file));
}

const char *legacy_authorities_file(struct text authorities)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct arena *arena;
    static struct table paths;

    pthread_mutex_lock(&lock);
    if (!arena)
        arena = arena_new();
    char *path = table_get(&paths, authorities);
    if (!path && (path = write_nameless_file(arena, authorities)))
        table_set(arena, &paths, arena_text(arena, authorities), path);
    pthread_mutex_unlock(&lock);
    return path;
}

struct sending {
    struct text first_word; /* which tells the request from a proxy's CONNECT */
    struct text unsent;
    bool is_forbidden;
    bool (*may_send)(void *context);
    void *context;
};

static int on_trace(UNUSED CURL *handle, curl_infotype type, char *bytes, size_t length, void *context)
{
    struct sending *sending = context;
    if (type == CURLINFO_HEADER_OUT && text_has_prefix((struct text){ bytes, length }, sending->first_word))
        sending->is_forbidden = !sending->may_send(sending->context);
    return 0;
}

static size_t give_body(char *bytes, UNUSED size_t one, size_t room, void *context)
{
    struct sending *sending = context;
    if (sending->is_forbidden)
        return CURL_READFUNC_ABORT;
    const size_t length = MIN(room, sending->unsent.length);
    memcpy(bytes, sending->unsent.data, length);
    sending->unsent = text_from(sending->unsent, length);
    return length;
}

void legacy_watch_sending(CURL *handle, struct arena *arena, const struct http_request *request,
                          bool (*may_send)(void *context), void *context)
{
    struct sending *sending = arena_make(arena, struct sending);
    const char *first_word = arena_printf(arena, "%s ", request->method ? request->method : "GET");
    *sending = (struct sending){ text_of(first_word), request->body, .may_send = may_send, .context = context };
    curl_easy_setopt(handle, CURLOPT_DEBUGFUNCTION, on_trace);
    curl_easy_setopt(handle, CURLOPT_DEBUGDATA, sending);
    curl_easy_setopt(handle, CURLOPT_VERBOSE, 1L);
    /* These versions file a late TLS ticket under the handle that made the connection, which may be freed by then. */
    curl_easy_setopt(handle, CURLOPT_SSL_SESSIONID_CACHE, 0L);
    if (request->body.length) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, NULL);
        curl_easy_setopt(handle, CURLOPT_READFUNCTION, give_body);
        curl_easy_setopt(handle, CURLOPT_READDATA, sending);
    }
}
