/* A radix tree, behind a sieve that passes few of the positions at which no needle starts. */
#include "secrets/needles.h"

/* The sieve knows the first STRIDE runs of GRAM bytes in each needle, so it need only look at every third position. */
enum { GRAM = sizeof(uint32_t), STRIDE = 3, SIEVE_WIDTH = GRAM + STRIDE - 1 };

enum ending { ENDS_NOTHING, ENDS_WORD, ENDS_NEEDLE };

struct needle_node {
    struct text label; /* not empty, and no sibling's has the same first byte */
    enum ending ending;
    struct needle_node *children, *sibling;
};

static uint32_t sieve_bit(const char *start)
{
    uint32_t gram;
    memcpy(&gram, start, GRAM);
    return gram * 0x9e3779b1 >> (32 - NEEDLES_SIEVE_BITS);
}

static bool passes_sieve(const struct needles *needles, const char *start)
{
    uint32_t bit = sieve_bit(start);
    return needles->sieve[bit / 8] >> bit % 8 & 1;
}

/* The one of `node` and its siblings that `text` may go on in. */
static struct needle_node *choose(struct needle_node *node, struct text text)
{
    while (node && text.length && node->label.data[0] != text.data[0])
        node = node->sibling;
    return text.length ? node : NULL;
}

static struct needle_node *first_node(const struct needles *needles, struct text text)
{
    return text.length ? needles->branches[(unsigned char)text.data[0]] : NULL;
}

/* Shortens the node's label to what `text` starts with too. The rest becomes its only child. */
static void split(struct needle_node *node, struct arena *arena, struct text text)
{
    size_t shared = 0;
    while (shared < MIN(node->label.length, text.length) && node->label.data[shared] == text.data[shared])
        shared++;
    if (shared == node->label.length)
        return;
    struct needle_node *rest = arena_make(arena, struct needle_node);
    *rest = (struct needle_node){ text_from(node->label, shared), node->ending, node->children };
    *node = (struct needle_node){ text_slice(node->label, 0, shared), ENDS_NOTHING, rest, node->sibling };
}

void needles_add(struct needles *needles, struct arena *arena, struct text text, bool is_word)
{
    needles->shortest = needles->longest ? MIN(needles->shortest, text.length) : text.length;
    needles->longest = MAX(needles->longest, text.length);
    for (size_t offset = 0; text.length >= SIEVE_WIDTH && offset < STRIDE; offset++) {
        uint32_t bit = sieve_bit(text.data + offset);
        needles->sieve[bit / 8] |= (uint8_t)(1 << bit % 8);
    }

    struct needle_node **siblings = &needles->branches[(unsigned char)text.data[0]], *node;
    do {
        node = choose(*siblings, text);
        if (node) {
            split(node, arena, text);
        } else {
            node = arena_make(arena, struct needle_node);
            *node = (struct needle_node){ arena_text(arena, text), .sibling = *siblings };
            *siblings = node;
        }
        siblings = &node->children;
        text = text_from(text, node->label.length);
    } while (text.length);
    node->ending = MAX(node->ending, is_word ? ENDS_WORD : ENDS_NEEDLE);
}

static bool stands_alone(struct text haystack, size_t start, size_t end)
{
    return (start == 0 || !ascii_is_alphanumeric(haystack.data[start - 1])) &&
           (end == haystack.length || !ascii_is_alphanumeric(haystack.data[end]));
}

size_t needles_match(const struct needles *needles, struct text haystack, size_t position)
{
    size_t length = 0;
    struct text rest = text_from(haystack, position);
    for (const struct needle_node *node = first_node(needles, rest); node && text_take(&rest, node->label);
         node = choose(node->children, rest)) {
        size_t end = haystack.length - rest.length;
        if (node->ending == ENDS_NEEDLE || (node->ending == ENDS_WORD && stands_alone(haystack, position, end)))
            length = end - position;
    }
    return length;
}

size_t needles_find(const struct needles *needles, struct text haystack, size_t start, size_t limit)
{
    const bool sieves = needles->shortest >= SIEVE_WIDTH;
    if (!needles->longest || haystack.length < needles->shortest)
        return limit;
    const size_t end = MIN(limit, haystack.length - needles->shortest + 1);
    for (size_t first = start; first < end; first += STRIDE) {
        if (sieves && !passes_sieve(needles, haystack.data + first + STRIDE - 1))
            continue;
        for (size_t position = first; position < MIN(first + STRIDE, end); position++) {
            if (needles_match(needles, haystack, position))
                return position;
        }
    }
    return limit;
}

bool needles_have_prefix(const struct needles *needles, struct text text)
{
    const struct needle_node *node = first_node(needles, text);
    while (node && !text_has_prefix(node->label, text))
        node = text_take(&text, node->label) ? choose(node->children, text) : NULL;
    return node != NULL;
}
