#include "cli/output/markdown.h"

#include "base/utf8.h"

#define SHORTEST_FENCE 3

/* Until a letter has come, "1." or "- " could start a list and blanks a block of code. "www." starts a link. */
static bool is_inert(char byte, struct text before, bool after_letter)
{
    if ((unsigned char)byte >= 0x80 || ascii_is_alphanumeric(byte) || strchr(",;/?%'(", byte))
        return true;
    return after_letter && strchr(" -.)", byte) && !(byte == '.' && text_has_suffix(before, TEXT("www")));
}

/* Character references, unlike backslashes, mean the same in Markdown and in HTML. */
void markdown_add_text(struct buffer *out, struct text text)
{
    cleanup_buffer struct buffer line = { 0 };
    utf8_add_printable_line(&line, text);
    bool after_letter = false;
    for (size_t i = 0; i < line.length; i++) {
        if (is_inert(line.data[i], (struct text){ line.data, i }, after_letter))
            buffer_add_byte(out, line.data[i]);
        else
            buffer_printf(out, "&#%d;", line.data[i]);
        after_letter |= ascii_is_letter(line.data[i]);
    }
}

void markdown_add_code(struct buffer *out, struct text text)
{
    cleanup_buffer struct buffer line = { 0 };
    utf8_add_printable_line(&line, text);
    /* Between backticks nothing can be escaped, and yet a bar would end a table's cell. */
    if (line.length && line.data[0] != ' ' && !strpbrk(buffer_string(&line), "`|")) {
        buffer_printf(out, "`%s`", buffer_string(&line));
        return;
    }
    buffer_add_string(out, "<code>");
    markdown_add_text(out, text);
    buffer_add_string(out, "</code>");
}

void markdown_add_block(struct buffer *out, const char *language, struct text text)
{
    size_t fence = SHORTEST_FENCE;
    for (size_t i = 0, backticks = 0; i < text.length; i++) {
        backticks = text.data[i] == '`' ? backticks + 1 : 0;
        fence = MAX(fence, backticks + 1);
    }
    buffer_add_repeated(out, '`', fence);
    buffer_printf(out, "%s\n", language);
    utf8_add_printable(out, text);
    if (!text_has_suffix(buffer_text(out), TEXT("\n")))
        buffer_add_byte(out, '\n');
    buffer_add_repeated(out, '`', fence);
    buffer_add_byte(out, '\n');
}
