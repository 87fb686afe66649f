/* Makes room under a quota of Secrets. Helm keeps no journals, so they must never be why a release does not fit. */
#include "release/execute/execution.h"

static bool lacks_room(const struct error *error)
{
    return error_is(error, ERROR_FORBIDDEN) && strstr(error->message, "exceeded quota") &&
           strstr(error->message, "secrets=");
}

static bool delete_journal(const struct execution *execution, struct kube_ref ref)
{
    const struct kube_request request = { KUBE_DELETE, ref, .discard_reply = true, .is_extra = true };
    return kube_call(NULL, execution->cluster->client, &request, NULL) == 0;
}

static bool delete_earlier_journals(struct execution *execution)
{
    const struct revision *revision = execution->outcome->revision;
    const char *own = revision->uid ? journal_ref(execution->arena, revision).name : NULL;
    const struct kube_request request = {
        KUBE_LIST,
        { &kube_secrets, revision->namespace },
        .labels = arena_printf(execution->arena, JOURNAL_LABEL "=%s", revision->name),
        .fields = "type=" JOURNAL_TYPE,
        .metadata_only = true,
    };
    cleanup_object json_object *list = NULL;
    size_t count = 0;
    kube_call(&list, execution->cluster->client, &request, NULL);
    array_each(secret, object_get(list, "items")) {
        if (!string_equal(object_name(secret), own))
            count +=
                delete_journal(execution, (struct kube_ref){ &kube_secrets, revision->namespace, object_name(secret) });
    }
    if (count)
        warnings_add(&execution->warnings, "the saved hook logs of earlier revisions are deleted: the release needs "
                                           "their places in the quota of Secrets");
    return count > 0;
}

static bool delete_own_journal(struct execution *execution)
{
    if (!execution->outcome->revision->uid)
        return false;
    journal_flush(execution->journal, NULL);
    if (!journal_exists(execution->journal))
        return false;
    journal_forgo(execution->journal, "the release needs all the Secrets that the quota allows");
    return delete_journal(execution, journal_ref(execution->arena, execution->outcome->revision));
}

/* The client waits for the quota to learn of a deletion, so each is worth one more try. */
bool work_make_room(struct work *work, continuation *again)
{
    struct execution *execution = work->execution;
    if (!lacks_room(work->error) || execution->interrupted)
        return false;
    if (work->room_made == execution->room_made) {
        if (!delete_earlier_journals(execution) && !delete_own_journal(execution))
            return false;
        execution->room_made++;
    }
    work->room_made = execution->room_made;
    error_clear(&work->error);
    work->next = again;
    work_wake(work);
    return true;
}
