#include "template/syntax.h"

#include "gocompat/quote.h"

static void describe_pipeline(struct buffer *out, const struct pipeline *pipeline);

static void describe_term(struct buffer *out, const struct term *term)
{
    switch (term->node.kind) {
    case NODE_NIL:
        buffer_add_string(out, "nil");
        break;
    case NODE_LITERAL:
        buffer_add(out, term->literal->spelling);
        break;
    case NODE_FUNCTION:
        buffer_add_string(out, term->function->name);
        break;
    case NODE_VARIABLE:
        buffer_add(out, term->variable->name);
        break;
    case NODE_GROUP:
        buffer_add_string(out, term->group->is_implied ? "" : "(");
        describe_pipeline(out, term->group);
        buffer_add_string(out, term->group->is_implied ? "" : ")");
        break;
    default:
        if (!term->fields)
            buffer_add_byte(out, '.');
    }
    for (const struct field *field = term->fields; field; field = field->next) {
        buffer_add_byte(out, '.');
        buffer_add(out, field_name(field));
    }
}

static void describe_command(struct buffer *out, const struct command *command)
{
    for (const struct term *term = &command->head; term; term = term->next) {
        describe_term(out, term);
        if (term->next)
            buffer_add_byte(out, ' ');
    }
}

static void describe_pipeline(struct buffer *out, const struct pipeline *pipeline)
{
    if (pipeline->targets[0]) {
        buffer_add(out, pipeline->targets[0]->name);
        if (pipeline->targets[1])
            buffer_printf(out, ", %.*s", TEXT_ARG(pipeline->targets[1]->name));
        buffer_add_string(out, pipeline->assigns ? " = " : " := ");
    }
    for (const struct command *command = pipeline->commands; command; command = command->next) {
        describe_command(out, command);
        if (command->next)
            buffer_add_string(out, " | ");
    }
}

static void describe_template_call(struct buffer *out, const struct statement *statement)
{
    buffer_add_string(out, "{{template ");
    quote_add(out, statement->text, '"');
    if (statement->pipeline) {
        buffer_add_byte(out, ' ');
        describe_pipeline(out, statement->pipeline);
    }
    buffer_add_string(out, "}}");
}

void syntax_describe(struct buffer *out, const struct node *node)
{
    if (node->kind < NODE_COMMAND)
        describe_term(out, (const struct term *)node);
    else if (node->kind == NODE_COMMAND)
        describe_command(out, (const struct command *)node);
    else if (node->kind == NODE_PIPELINE)
        describe_pipeline(out, (const struct pipeline *)node);
    else if (node->kind == NODE_TEMPLATE)
        describe_template_call(out, (const struct statement *)node);
}

size_t syntax_line(struct text source, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += source.data[i] == '\n';
    return line;
}

size_t syntax_column(struct text source, size_t offset)
{
    size_t start = offset;
    while (start > 0 && source.data[start - 1] != '\n')
        start--;
    return offset - start;
}
