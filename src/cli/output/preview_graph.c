/* A plan as a drawing, in the languages of Graphviz and Mermaid. */
#include "cli/output/preview_formats.h"

#include "base/utf8.h"
#include "release/preview/graph.h"

#define MOST_NAMED 3

struct language {
    const char *opening, *closing;
    const char *phase_opening, *phase_middle, *title_closing; /* around its number and its name */
    const char *phase_closing;
    const char *node_middle, *node_closing, *line_break; /* after its number, and around its lines */
    const char *arrows[EDGE_FAILURE + 1], *edge_closings[EDGE_FAILURE + 1];
    const char *inert;     /* the punctuation that means nothing in a label */
    const char *reference; /* what opens the number of any other character */
    const char *backslash;
};

static const struct language dot = {
    .opening = "digraph plan {\n  node [shape=box];\n",
    .closing = "}\n",
    .phase_opening = "  subgraph cluster_",
    .phase_middle = " {\n    label=\"",
    .title_closing = "\";\n",
    .phase_closing = "  }\n",
    .node_middle = " [label=\"",
    .node_closing = "\"];\n",
    .line_break = "\\n",
    .arrows = { "->", "->", "->" },
    .edge_closings = { ";", " [label=\"needed by\", style=bold];", " [label=\"on any failure\", style=dashed];" },
    .inert = " -./,()*:_",
    .reference = "&#",
    .backslash = "\\\\", /* references are read before escapes */
};

static const struct language mermaid = {
    .opening = "flowchart TD\n",
    .closing = "",
    .phase_opening = "  subgraph phase",
    .phase_middle = " [\"",
    .title_closing = "\"]\n",
    .phase_closing = "  end\n",
    .node_middle = "[\"",
    .node_closing = "\"]\n",
    .line_break = "<br>",
    .arrows = { "-->", "==>|needed by|", "-.->|on any failure|" },
    .edge_closings = { "", "", "" },
    .inert = " -./,()",
    .reference = "#",
    .backslash = "#92;",
};

static void add_text(struct buffer *out, const struct language *language, const char *text)
{
    cleanup_buffer struct buffer printable = { 0 };
    utf8_add_printable_line(&printable, text_of(text));
    for (size_t i = 0; i < printable.length; i++) {
        char byte = printable.data[i];
        if (byte == '\\')
            buffer_add_string(out, language->backslash);
        else if ((unsigned char)byte >= 0x80 || ascii_is_alphanumeric(byte) || strchr(language->inert, byte))
            buffer_add_byte(out, byte);
        else
            buffer_printf(out, "%s%d;", language->reference, byte);
    }
}

static const char *describe_step(struct arena *arena, const struct preview *preview, const struct preview_step *step)
{
    return arena_printf(arena, "%s %s%s%s", preview_action_name(step->action),
                        preview_label(arena, preview, step->resource), step->refusal ? " (refused)" : "",
                        step->destroys ? " (destroys data)" : "");
}

/* A few objects are named, and more are counted. */
static struct strings describe_node(struct arena *arena, const struct preview *preview, const struct graph_node *node)
{
    struct strings lines = { 0 };
    size_t counts[PREVIEW_ACTIONS] = { 0 };
    const char *kind = object_kind(node->steps.items[0]->resource->object);
    vector_each(step, &node->steps) {
        counts[(*step)->action]++;
        kind = string_equal(kind, object_kind((*step)->resource->object)) ? kind : NULL;
    }
    for (size_t action = 0; action < PREVIEW_ACTIONS; action++) {
        if (counts[action] > MOST_NAMED) {
            vector_push(arena, &lines,
                        arena_printf(arena, "%s %zu %s%sobjects", preview_action_name(action), counts[action],
                                     kind ? kind : "", kind ? " " : ""));
            continue;
        }
        vector_each(step, &node->steps) {
            if ((*step)->action == action)
                vector_push(arena, &lines, describe_step(arena, preview, *step));
        }
    }
    return lines;
}

static struct text draw(struct arena *arena, const struct preview *preview, const struct language *language)
{
    const struct graph graph = graph_make(arena, preview);
    struct buffer out = { 0 };
    buffer_add_string(&out, language->opening);
    for (size_t i = 0; i < graph.nodes.count; i++) {
        const struct graph_node *node = &graph.nodes.items[i];
        if (i == 0 || node[-1].phase != node->phase) {
            buffer_printf(&out, "%s%zu%s", language->phase_opening, i, language->phase_middle);
            add_text(&out, language, node->phase->name);
            buffer_add_string(&out, language->title_closing);
        }
        buffer_printf(&out, "    n%zu%s", i, language->node_middle);
        const struct strings lines = describe_node(arena, preview, node);
        vector_each(line, &lines) {
            buffer_add_string(&out, line == lines.items ? "" : language->line_break);
            add_text(&out, language, *line);
        }
        buffer_add_string(&out, language->node_closing);
        if (i + 1 == graph.nodes.count || node[1].phase != node->phase)
            buffer_add_string(&out, language->phase_closing);
    }
    vector_each(edge, &graph.edges)
        buffer_printf(&out, "  n%zu %s n%zu%s\n", edge->from, language->arrows[edge->kind], edge->to,
                      language->edge_closings[edge->kind]);
    buffer_add_string(&out, language->closing);
    return buffer_finish(&out, arena);
}

struct text preview_as_dot(struct arena *arena, const struct preview *preview)
{
    return draw(arena, preview, &dot);
}

struct text preview_as_mermaid(struct arena *arena, const struct preview *preview)
{
    return draw(arena, preview, &mermaid);
}
