/* Test: runs the last revision's test hooks, and makes no new revision. */
#include "release/prepare/prepare.h"
#include "release/store/journal.h"
#include "release/store/store.h"

static int test(struct operation *operation, struct error **error)
{
    if (operation_begin(operation, "test", error) < 0)
        return -1;
    struct revision *last = revisions_last(&operation->history);
    if (!last)
        return store_not_found(operation->cluster, operation->name, error);

    struct progress progress = { 0 };
    struct plan_input input = { OPERATION_TEST, operation->options, .history = &operation->history,
                                .progress = &progress };
    struct strings events = operation_events(operation, OPERATION_TEST);
    if (store_load(&(struct revisions){ &last, 1 }, operation->arena, operation->cluster, RECORD_WHOLE, error) < 0 ||
        contents_read_stored(&input.target, operation->arena, operation->cluster, last, &events, error) < 0)
        return -1;
    journal_read(&progress, operation->arena, operation->cluster, last, NULL);

    operation->release = last;
    operation_start_run(operation, &input, NULL);
    operation->plan = plan_build(operation->arena, &input);
    return operation_execute(NULL, operation, error);
}

int operation_test(struct operation *operation, struct error **error)
{
    int result = test(operation, error);
    operation_end(operation);
    return result;
}
