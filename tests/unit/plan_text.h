/* plan_text.h: a plan's graph as text, a step to a line. */
#pragma once

#include "release/plan/plan.h"

static inline void write_details(struct buffer *out, const struct step *step)
{
    static const char *const methods[] = { "server-side", "client-side", "replace" };
    if (step->action == ACTION_SAVE && (step->record.kind == SAVE_FAILURE || step->record.kind == SAVE_CLOSING)) {
        buffer_add_string(out, step->record.kind == SAVE_FAILURE ? " the failure" : " that nothing more follows it");
    } else if (step->action == ACTION_SAVE) {
        buffer_printf(out, " %d as %s", step->record.revision->number, revision_status_name(step->record.status));
        buffer_add_string(out, step->record.kind == SAVE_JOURNALED ? ", journaled" : "");
    } else if (step->action == ACTION_FORGET) {
        buffer_printf(out, " %d", step->record.revision->number);
    } else if (step->action == ACTION_APPLY) {
        buffer_printf(out, " %s%s", methods[step->apply.method], step->apply.force_conflicts ? ", forced" : "");
        if (step->apply.others.count > 1)
            buffer_printf(out, ", over %zu versions", step->apply.others.count);
    } else if (step->action == ACTION_RUN && !step->hook.awaited) {
        buffer_add_string(out, " unawaited");
    } else if (step->action == ACTION_DELETE && step->removal.propagation) {
        buffer_printf(out, " %s", step->removal.propagation);
    }
}

static inline void plan_write(struct buffer *out, const struct plan *plan)
{
    static const char *const conditions[] = {
        [AFTER_SUCCESS] = "", [AFTER_FAILURE] = " fails", [AFTER_END] = " ends", [AFTER_START] = " starts"
    };
    vector_each(each, &plan->steps) {
        const struct step *step = *each;
        size_t start = out->length;
        buffer_printf(out, "%2zu %-14s %s", step->index + 1, step->phase->name, action_name(step->action));
        if (step->resource)
            buffer_printf(out, " %s", resource_label(step->resource).text);
        write_details(out, step);
        if (step->action == ACTION_DELETE) {
            enum fate fate = removal_fate(&step->removal, plan->revision, NULL, NULL);
            buffer_printf(out, "%s%s", fate == FATE_DELETE ? "" : ": ", fate == FATE_DELETE ? "" : fate_name(fate));
        }
        vector_each(edge, &step->after) {
            if (edge == step->after.items)
                buffer_add_repeated(out, ' ', 64 - MIN(out->length - start, 63));
            buffer_printf(out, "%s%zu%s", edge == step->after.items ? "after " : ", ", edge->step->index + 1,
                          conditions[edge->condition]);
        }
        if (step->note)
            buffer_printf(out, "\n   # %s", step->note);
        buffer_add_byte(out, '\n');
    }
}
