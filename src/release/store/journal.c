#include "release/store/journal.h"

#include "base/encoding.h"
#include "release/store/store.h"

/* Results that come in quick succession share a write. Until then their stamped objects stand for them. */
#define WRITE_DELAY 250

struct journal {
    struct arena *arena;
    struct cluster *cluster;
    const struct revision *revision;
    const struct warnings *warnings;
    struct progress progress;

    bool unsaved, urgent, scheduled, forbidden;
    bool exists;    /* as far as we know */
    bool corrected; /* the last write showed that we knew wrong */
    struct timer timer;
    struct kube_batch writes;
    struct error *failure;
};

/* The name has part of the record's UID, so that what a purged release of the same name left is never taken for it. */
struct kube_ref journal_ref(struct arena *arena, const struct revision *revision)
{
    const char *name =
        arena_printf(arena, "sh.hookrun.v1.%s.v%d.%.8s", revision->name, revision->number, revision->uid);
    return (struct kube_ref){ &kube_secrets, revision->namespace, name };
}

int journal_read(struct progress *out, struct arena *arena, struct cluster *cluster, const struct revision *revision,
                 struct error **error)
{
    struct kube_ref ref = journal_ref(arena, revision);
    cleanup_object json_object *secret = NULL;
    cleanup_error struct error *failure = NULL;
    *out = (struct progress){ 0 };
    if (kube_call(&secret, cluster->client, &(struct kube_request){ KUBE_GET, ref }, &failure) < 0)
        return error_is(failure, ERROR_NOT_FOUND) ? 0 : error_take(error, &failure);

    cleanup_buffer struct buffer stored = { 0 };
    if (base64_decode(&stored, object_text(object_get(secret, "data.journal")), error) < 0 ||
        progress_decode(out, arena, buffer_text(&stored), error) < 0) {
        error_wrap(error, "cannot read the hook results in Secret %s/%s", ref.namespace, ref.name);
        return error_add(error, "; use a newer hookrun, or delete that Secret to forget them");
    }
    out->stored = moment_of(secret);
    return 0;
}

static json_object *new_secret(struct kube_ref ref, const struct journal *journal, struct text stored)
{
    struct kube_ref record = store_ref(journal->arena, journal->cluster, journal->revision);
    json_object *owner = json_object_new_object(), *owners = json_object_new_array();
    object_set_string(owner, "apiVersion", record.type->api_version);
    object_set_string(owner, "kind", record.type->kind);
    object_set_string(owner, "name", record.name);
    object_set_string(owner, "uid", journal->revision->uid);
    json_object_array_add(owners, owner);

    cleanup_buffer struct buffer encoded = { 0 };
    base64_encode(&encoded, stored);
    json_object *secret = cluster_new_object(ref);
    object_set(secret, "metadata.ownerReferences", owners);
    object_set_label(secret, JOURNAL_LABEL, journal->revision->name);
    object_set_string(secret, "type", JOURNAL_TYPE);
    object_set_string(secret, "data.journal", buffer_string(&encoded));
    return secret;
}

static void give_up(struct journal *journal, const char *why)
{
    journal->forbidden = true;
    if (!journal->cluster->has_refused_journal)
        warnings_add(journal->warnings,
                     "hook results and logs are not saved, so a run that is cut short may repeat a hook: %s", why);
    journal->cluster->has_refused_journal = true;
}

static void written(struct kube_reply *reply, void *context);

static void write_now(struct journal *journal)
{
    cleanup_buffer struct buffer stored = { 0 };
    error_clear(&journal->failure);
    if (progress_encode(&stored, &journal->progress, &journal->failure) < 0)
        return;
    struct kube_ref ref = journal_ref(journal->arena, journal->revision);
    cleanup_object json_object *secret = new_secret(ref, journal, buffer_text(&stored));
    journal->unsaved = journal->urgent = false;
    kube_send(journal->cluster->client,
              &(struct kube_request){ journal->exists ? KUBE_UPDATE : KUBE_CREATE, ref, secret, .discard_reply = true,
                                      .is_extra = true, .batch = &journal->writes, .done = written,
                                      .context = journal });
}

static void written(struct kube_reply *reply, void *context)
{
    struct journal *journal = context;
    bool guessed_wrong = reply->status == (journal->exists ? 404 : 409) && !journal->corrected;
    journal->corrected = guessed_wrong;
    if (guessed_wrong) {
        journal->exists = !journal->exists;
        write_now(journal);
    } else if (kube_is_refusal(reply->error)) {
        give_up(journal, reply->error->message);
    } else if (reply->error) {
        journal->unsaved = true;
        journal->failure = steal_pointer(&reply->error);
    } else {
        journal->exists = true;
        if (journal->urgent)
            write_now(journal);
    }
}

static void schedule(struct journal *journal)
{
    if (!journal->scheduled)
        timer_start(&journal->timer, kube_client_loop(journal->cluster->client), clock_deadline(WRITE_DELAY));
    journal->scheduled = true;
}

static void write_when_idle(void *context)
{
    struct journal *journal = context;
    journal->scheduled = false;
    if (journal->writes.pending)
        schedule(journal);
    else if (journal->unsaved && !journal->forbidden)
        write_now(journal);
}

struct journal *journal_open(struct arena *arena, struct cluster *cluster, const struct revision *revision,
                             const struct progress *progress, bool inherits, const struct warnings *warnings)
{
    struct journal *journal = arena_make(arena, struct journal);
    *journal = (struct journal){ arena, cluster, revision, warnings, .timer = { write_when_idle, journal } };
    vector_each(result, progress)
        vector_push(arena, &journal->progress, *result);
    journal->unsaved = progress->count && inherits;
    journal->exists = progress->stored.version && !inherits;
    return journal;
}

void journal_close(struct journal *journal)
{
    timer_stop(&journal->timer);
    kube_batch_stop(journal->cluster->client, &journal->writes);
    kube_batch_wait(journal->cluster->client, &journal->writes);
    error_clear(&journal->failure);
}

void journal_forgo(struct journal *journal, const char *why)
{
    journal->exists = false;
    give_up(journal, why);
}

void journal_add(struct journal *journal, const struct step_result *result, bool urgent)
{
    struct step_result copy = *result;
    copy.log = arena_text(journal->arena, result->log);
    progress_add(&journal->progress, journal->arena, &copy);
    journal->unsaved = true;
    journal->urgent |= urgent;
    if (urgent && !journal->writes.pending && !journal->forbidden)
        write_now(journal);
    else
        schedule(journal);
}

bool journal_exists(const struct journal *journal)
{
    return journal->exists;
}

int journal_flush(struct journal *journal, struct error **error)
{
    kube_batch_wait(journal->cluster->client, &journal->writes);
    if (journal->unsaved && !journal->forbidden) {
        write_now(journal);
        kube_batch_wait(journal->cluster->client, &journal->writes);
    }
    if (!journal->failure)
        return 0;
    error_take(error, &journal->failure);
    return error_wrap(error, "saving the results of hooks");
}
