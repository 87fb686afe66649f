/* Reads a Pod's whole log, for `test --logs`. */
#include "release/execute/execution.h"

#include "kube/log.h"

#define LONGEST_LOG (16 * MIB)

struct log_reading {
    struct buffer text;
    bool done;
};

static void add_line(struct text line, bool partial, void *context)
{
    struct log_reading *reading = context;
    if (reading->text.length > LONGEST_LOG)
        return;
    buffer_add(&reading->text, line);
    buffer_add_string(&reading->text, partial ? "" : "\n");
}

static void end_reading(UNUSED const struct error *error, void *context)
{
    ((struct log_reading *)context)->done = true;
}

struct text hook_read_log(struct execution *execution, const struct resource *resource)
{
    struct kube_client *client = execution->cluster->client;
    struct log_reading reading = { 0 };
    array_each(container, object_get(resource->live, "spec.containers")) {
        reading.done = false;
        kube_log_start(client, &(struct kube_log_request){ resource->ref.namespace, resource->ref.name,
                                                           object_get_string(container, "name", ""), .line = add_line,
                                                           .done = end_reading, .context = &reading });
        while (!reading.done)
            loop_turn(kube_client_loop(client), NEVER);
    }
    return buffer_finish(&reading.text, execution->arena);
}
