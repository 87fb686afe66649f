#include "release/preview/graph.h"

#define NO_NODE SIZE_MAX

struct drawer {
    struct arena *arena, *scratch;
    const struct plan *plan;
    struct graph graph;
    size_t *node_of;        /* by a step's index */
    struct table folds;     /* by what steps must share to be one node: its entry in `node_of` */
    struct table makers;    /* by an object's key: the same, for the latest step that brings it about */
    struct table needed_by; /* by an object's key: the ids of the needs that it is a member of */
    VECTOR(struct graph_edge) needs;
};

/* Nodes */

static bool has_needs(const struct step *step)
{
    return step->action == ACTION_APPLY || step->action == ACTION_RUN;
}

static void index_needs(struct drawer *drawer)
{
    struct table seen = { 0 };
    vector_each(step, &drawer->plan->steps) {
        if (!has_needs(*step))
            continue;
        vector_each(need, &(*step)->resource->needs) {
            if (table_get(&seen, text_of((*need)->id)))
                continue;
            table_set(drawer->scratch, &seen, text_of((*need)->id), drawer);
            vector_each(member, &(*need)->members) {
                const char *others = table_get(&drawer->needed_by, text_of((*member)->key));
                table_set(drawer->scratch, &drawer->needed_by, text_of((*member)->key),
                          arena_printf(drawer->scratch, "%s %s", others ? others : "", (*need)->id));
            }
        }
    }
}

static bool stands_alone(const struct preview_step *shown)
{
    return shown->action == PREVIEW_RUN || shown->action == PREVIEW_SKIP || shown->refusal || shown->destroys;
}

static struct text fold_of(const struct drawer *drawer, const struct step *step)
{
    struct buffer key = { 0 };
    buffer_printf(&key, "%zu %s", step->phase->index, action_name(step->action));
    vector_each(edge, &step->after)
        buffer_printf(&key, " %zu", edge->step->index);
    if (step->phase->kind != PHASE_WAIT)
        buffer_add_string(&key, table_get(&drawer->needed_by, text_of(step->resource->key)));
    return buffer_finish(&key, drawer->scratch);
}

static void note_needs(struct drawer *drawer, const struct step *step)
{
    vector_each(need, &step->resource->needs) {
        vector_each(member, &(*need)->members) {
            const size_t *maker = table_get(&drawer->makers, text_of((*member)->key));
            if (maker && *maker < drawer->node_of[step->index])
                vector_push(drawer->scratch, &drawer->needs,
                            (struct graph_edge){ *maker, drawer->node_of[step->index], EDGE_NEED });
        }
    }
}

static void place(struct drawer *drawer, const struct preview_step *shown)
{
    const struct step *step = shown->step;
    struct text key = text_of(step->resource->key), fold = fold_of(drawer, step);
    /* The wait for something that the plan has made is drawn as the edge from that. */
    bool awaits_need = step->action == ACTION_AWAIT && step->await.kind == AWAIT_KIND_NEED;
    if (awaits_need && table_get(&drawer->makers, key))
        return;

    size_t *node = &drawer->node_of[step->index];
    const size_t *shared = stands_alone(shown) ? NULL : table_get(&drawer->folds, fold);
    *node = shared ? *shared : drawer->graph.nodes.count;
    if (!shared)
        vector_push(drawer->arena, &drawer->graph.nodes, (struct graph_node){ step->phase });
    if (!stands_alone(shown))
        table_set(drawer->scratch, &drawer->folds, fold, node);
    vector_push(drawer->arena, &drawer->graph.nodes.items[*node].steps, shown);
    if (has_needs(step) && !shared)
        note_needs(drawer, step);
    if (has_needs(step) || awaits_need || shown->action == PREVIEW_SKIP)
        table_set(drawer->scratch, &drawer->makers, key, node);
}

/* Edges. A set of nodes is a row of bits. */

static size_t row_length(const struct drawer *drawer)
{
    return drawer->graph.nodes.count / 64 + 1;
}

static uint64_t *row_new(const struct drawer *drawer)
{
    return arena_calloc(drawer->scratch, row_length(drawer), sizeof(uint64_t));
}

static bool row_has(const uint64_t *row, size_t node)
{
    return row[node / 64] >> node % 64 & 1;
}

static void row_add(uint64_t *row, size_t node)
{
    row[node / 64] |= UINT64_C(1) << node % 64;
}

static void row_add_all(const struct drawer *drawer, uint64_t *row, const uint64_t *other)
{
    for (size_t i = 0; i < row_length(drawer); i++)
        row[i] |= other[i];
}

/* For each step, the nodes that have ended before it begins. A hook that need only have started has not. */
static uint64_t **find_earlier(const struct drawer *drawer)
{
    uint64_t **earlier = (uint64_t **)arena_calloc(drawer->scratch, drawer->plan->steps.count, sizeof(uint64_t *));
    vector_each(step, &drawer->plan->steps) {
        uint64_t *row = earlier[(*step)->index] = row_new(drawer);
        vector_each(edge, &(*step)->after) {
            size_t node = drawer->node_of[edge->step->index];
            row_add_all(drawer, row, earlier[edge->step->index]);
            if (node != NO_NODE && edge->condition != AFTER_START)
                row_add(row, node);
        }
    }
    return earlier;
}

static void add_edges(struct drawer *drawer)
{
    struct graph *graph = &drawer->graph;
    const struct graph_node *nodes = graph->nodes.items;
    uint64_t **earlier = find_earlier(drawer);
    size_t next_need = 0;
    for (size_t to = 0; to < graph->nodes.count; to++) {
        uint64_t *drawn = row_new(drawer), *implied = row_new(drawer);
        for (; next_need < drawer->needs.count && drawer->needs.items[next_need].to == to; next_need++) {
            struct graph_edge need = drawer->needs.items[next_need];
            if (!row_has(drawn, need.from))
                vector_push(drawer->arena, &graph->edges, need);
            row_add(drawn, need.from);
        }
        for (size_t from = to; from-- > 0;) {
            if (!row_has(earlier[nodes[to].steps.items[0]->step->index], from) || row_has(implied, from))
                continue;
            row_add_all(drawer, implied, earlier[nodes[from].steps.items[0]->step->index]);
            bool fails = nodes[to].phase->follows_failure && !nodes[from].phase->follows_failure;
            if (!row_has(drawn, from))
                vector_push(drawer->arena, &graph->edges,
                            (struct graph_edge){ from, to, fails ? EDGE_FAILURE : EDGE_ORDER });
        }
    }
}

struct graph graph_make(struct arena *arena, const struct preview *preview)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct drawer drawer = { arena, scratch, preview->plan };
    drawer.node_of = arena_calloc(scratch, preview->plan->steps.count, sizeof *drawer.node_of);
    for (size_t i = 0; i < preview->plan->steps.count; i++)
        drawer.node_of[i] = NO_NODE;
    index_needs(&drawer);
    vector_each(phase, &preview->phases) {
        vector_each(shown, &phase->steps)
            place(&drawer, shown);
    }
    add_edges(&drawer);
    return drawer.graph;
}
