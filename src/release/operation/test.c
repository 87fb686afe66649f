/* Test: runs the last revision's test hooks, and makes no new revision. */
#include "release/operation/stages.h"

#include "release/store/journal.h"
#include "release/store/store.h"

static int test(struct operation *operation, struct error **error)
{
    if (operation_begin(operation, error) < 0)
        return -1;
    struct revision *last = revisions_last(&operation->history);
    if (!last)
        return store_not_found(operation->cluster, operation->name, error);
    if (store_load(&(struct revisions){ &last, 1 }, operation->arena, operation->cluster, RECORD_WHOLE, error) < 0)
        return -1;

    struct progress *progress = arena_make(operation->arena, struct progress);
    journal_read(progress, operation->arena, operation->cluster, last, NULL);
    operation->input.progress = progress;
    operation->revision = last;
    operation_start_run(operation, NULL);
    if (operation_survey(operation, &(struct revisions){ 0 }, &(struct definitions){ 0 }, error) < 0)
        return -1;
    return operation_proceed(operation, error);
}

int operation_test(struct operation *operation, struct error **error)
{
    operation_open(operation, OPERATION_TEST);
    return operation_close(operation, test(operation, error), error);
}
