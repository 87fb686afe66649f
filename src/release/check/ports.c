/* Refuses Services that ask for the same node port. A dry run takes no port, so each passes alone. */
#include "release/check/checker.h"

static void take_ports(struct checker *checker, struct table *takers, const struct step *step)
{
    array_each(port, object_get(step->resource->object, "spec.ports")) {
        int64_t number = object_get_int(port, "nodePort", 0);
        if (!number)
            continue;
        struct text key = text_of(arena_printf(checker->arena, "%d", (int)number));
        const struct resource *taker = table_get(takers, key);
        if (!taker)
            table_set(checker->arena, takers, key, (void *)step->resource);
        else if (taker != step->resource)
            checker_find(checker, step, CHECK_REFUSED,
                         "spec.ports: %s asks for the node port %s too (%s); choose another",
                         resource_label(taker).text, key.data, taker->path);
    }
}

void check_ports(struct checker *checker)
{
    struct table takers = { 0 };
    vector_each(each, &checker->plan->steps) {
        const struct step *step = *each;
        if (step->action != ACTION_APPLY || !object_is(step->resource->object, "", "Service"))
            continue;
        const char *type = object_get_string(step->resource->object, "spec.type", "");
        if (string_equal(type, "NodePort") || string_equal(type, "LoadBalancer"))
            take_ports(checker, &takers, step);
    }
}
