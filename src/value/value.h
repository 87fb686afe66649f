/* value.h: the dynamic value that charts, values files and templates are made of.
 *
 * Charts can see Go's types (typeOf, printf, argument checks), so a value knows which one it stands for.
 * Values are small and passed by copy. What they point to lives in an arena and is shared, as in Go: changing a map
 * shows through every value that holds it, and a map may come to hold itself, so every walk stops at MAX_DEPTH. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* The most that an arena of values may hold. */
#define VALUE_MEMORY_LIMIT (1024 * MIB)

enum value_kind {
    VALUE_NIL,
    VALUE_BOOL,
    VALUE_INT,
    VALUE_FLOAT,
    VALUE_STRING,
    VALUE_BYTES, /* []byte */
    VALUE_LIST,
    VALUE_MAP,
    VALUE_STRUCT, /* any other Go type: see struct value_struct */
};

/* Which Go integer a VALUE_INT is. A GO_UINT64 keeps its bits in `integer`. */
enum value_int_type { GO_INT, GO_INT64, GO_UINT8, GO_UINT64 };

/* A zeroed value is nil. */
struct value {
    uint8_t kind;        /* enum value_kind */
    uint8_t int_type;    /* enum value_int_type */
    bool is_named;       /* a map is seen as of its `named_type` */
    bool is_addressable; /* a struct was reached through a pointer, and has not been copied since */
    uint32_t length;     /* of a string or bytes */
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *data;
        struct list *list;
        struct map *map;
        struct value_struct *structure;
    };
};

struct value_field {
    const char *name;      /* as templates spell it */
    const char *json_name; /* NULL if JSON and YAML leave it out */
    bool omit_empty;
};

/* The Go type of a list, map or struct. Types are compared by address. */
struct value_type {
    const char *name; /* as %T prints it */
    const char *kind; /* as kindOf prints it */
    /* For the interpreter, which alone looks inside. Ends with a zeroed row. */
    const struct template_function *methods;
    bool methods_need_address; /* they and `format` belong to a pointer to the struct */

    /* Lists and maps: the zero of the element type, which is what a missing key gives. Nil for interface{}. */
    struct value zero;

    /* Structs. Any of these may be absent. */
    const struct value_field *fields;                                /* ends with a zeroed row */
    void (*format)(struct buffer *out, struct value self);           /* its String method */
    void (*format_go)(struct buffer *out, struct value self);        /* what %#v prints */
    struct value (*marshal)(struct arena *arena, struct value self); /* what JSON writes in its place */
    struct value (*underlying)(struct value self);                   /* the number in a time.Duration or Month */
    /* Fills in fields that are slow to make. The interpreter calls it before it reads one, prints the struct, or gives
     * it to a function that does not ask for this very type. */
    int (*finish)(struct value self, struct error **error);
};

extern const struct value_type value_type_list;        /* []interface {} */
extern const struct value_type value_type_string_list; /* []string */
extern const struct value_type value_type_int_list;    /* []int */
extern const struct value_type value_type_map;         /* map[string]interface {} */
extern const struct value_type value_type_string_map;  /* map[string]string */
/* A map that stands for a Go struct in a stored record: JSON writes its keys in the order they were set. */
extern const struct value_type value_type_ordered_map;

struct list {
    const struct value_type *type;
    struct value *items;
    size_t count, capacity;
    bool is_nil;          /* Go's nil slice: empty, but JSON writes null */
    uint32_t room_before; /* private: spare items in front of the first */
};

struct map_entry {
    struct text key;
    struct value value;
    uint32_t hash;
};

struct map {
    const struct value_type *type;
    /* Go can convert a map to another type, such as that of .Values, and share it. */
    const struct value_type *named_type;
    struct arena *arena;
    struct map_entry *entries; /* in the order they were set */
    uint32_t count, capacity;
    uint32_t *index;                 /* private */
    const struct map_entry **sorted; /* private */
    bool is_nil;                     /* Go's nil map: empty, but JSON writes null */
};

struct value_struct {
    const struct value_type *type;
    void *data;            /* whatever the type's own functions need */
    struct value fields[]; /* one for each of type->fields */
};

#define VALUE_NONE ((struct value){ .kind = VALUE_NIL })

static inline struct value value_bool(bool boolean)
{
    return (struct value){ .kind = VALUE_BOOL, .boolean = boolean };
}

static inline struct value value_int(int64_t integer)
{
    return (struct value){ .kind = VALUE_INT, .int_type = GO_INT, .integer = integer };
}

static inline struct value value_int64(int64_t integer)
{
    return (struct value){ .kind = VALUE_INT, .int_type = GO_INT64, .integer = integer };
}

static inline struct value value_byte(uint8_t byte)
{
    return (struct value){ .kind = VALUE_INT, .int_type = GO_UINT8, .integer = byte };
}

static inline struct value value_float(double real)
{
    return (struct value){ .kind = VALUE_FLOAT, .real = real };
}

/* Strings and bytes are borrowed, not copied. */
static inline struct value value_string(struct text text)
{
    return (struct value){ .kind = VALUE_STRING, .length = (uint32_t)text.length, .data = text.data ? text.data : "" };
}

static inline struct value value_cstring(const char *string)
{
    return value_string(text_of(string));
}

static inline struct value value_bytes(struct text bytes)
{
    struct value value = value_string(bytes);
    value.kind = VALUE_BYTES;
    return value;
}

static inline struct value value_list(struct list *list)
{
    return (struct value){ .kind = VALUE_LIST, .list = list };
}

static inline struct value value_map(struct map *map)
{
    return (struct value){ .kind = VALUE_MAP, .map = map };
}

size_t value_field_count(const struct value_type *type);

/* A struct whose fields are all nil. */
struct value value_struct_new(struct arena *arena, const struct value_type *type, void *data);

/* The contents of a string or bytes; empty for any other kind. */
static inline struct text value_text(struct value value)
{
    bool has_text = value.kind == VALUE_STRING || value.kind == VALUE_BYTES;
    return has_text ? (struct text){ value.data, value.length } : TEXT("");
}

/* The number inside a named integer type such as time.Duration; any other value as it is. */
static inline struct value value_underlying(struct value value)
{
    bool is_named = value.kind == VALUE_STRUCT && value.structure->type->underlying;
    return is_named ? value.structure->type->underlying(value) : value;
}

/* NULL unless the value is a list, map or struct. */
const struct value_type *value_type_of(struct value value);
/* As Go's %T and reflect.Kind name it. */
const char *value_type_name(struct value value);
const char *value_kind_name(struct value value);

/* Go's reflect.DeepEqual: the types must match too. Parts that are shared, or hold themselves, are compared once. */
bool value_equal(struct value a, struct value b);
/* The same as JSON sees it: 1 is 1.0, and the Go type of a list or map does not matter. *steps, unless that is NULL,
 * gets the work that it took: one for each value, and for so many bytes of a string. */
#define VALUE_BYTES_PER_STEP 8
bool value_equal_as_json(struct value a, struct value b, size_t *steps);

/* Fails once `arena` has passed VALUE_MEMORY_LIMIT. For whatever can make much out of little. */
int value_check_memory(const struct arena *arena, struct error **error);

/* Copies lists and maps, all the way down, into `arena`. Strings and structs stay shared. */
int value_copy(struct value *out, struct arena *arena, struct value value, struct error **error);

/* Follows keys such as "image.tag" through maps. Nil if any step is missing. */
struct value value_at(struct value value, const char *path);

/* list.c */

/* A []interface {} with room for `capacity` items. Set `type` for another. */
struct list *list_new(struct arena *arena, size_t capacity);
void list_push(struct arena *arena, struct list *list, struct value item);
struct list *list_of_bytes(struct arena *arena, struct text bytes);
/* A new []interface {} with one more item at its end or its start. Adding again and again to the latest list takes
 * constant time each. */
struct list *list_appended(struct arena *arena, struct list *list, struct value item);
struct list *list_prepended(struct arena *arena, struct list *list, struct value item);

/* map.c */

/* A map[string]interface {} that grows in `arena`. Set `type` for another. Keys are borrowed. */
struct map *map_new(struct arena *arena);
/* The same, of value_type_ordered_map. */
struct map *map_new_ordered(struct arena *arena);
/* A new map with the same type and entries. */
struct map *map_clone(struct arena *arena, const struct map *map);
/* NULL when the key is absent. Good until the map next changes. */
struct value *map_find(const struct map *map, struct text key);
/* The same, for a caller that has kept text_hash(key). */
struct value *map_find_hashed(const struct map *map, struct text key, uint32_t hash);
/* Nil when the key is absent or `map` is NULL. */
struct value map_get(const struct map *map, const char *key);
void map_set(struct map *map, struct text key, struct value value);
/* Only an ordered map is sure to keep its order: in another, the last entry may fill the gap. */
void map_remove(struct map *map, struct text key);
/* The `count` entries in bytewise order of their keys. Good until a key is next added or removed. */
const struct map_entry *const *map_sorted(struct map *map);

/* `entry` points at each entry in turn, in the order they were set. */
#define map_each(entry, map) \
    for (struct map_entry *entry = (map)->entries; entry && entry < (map)->entries + (map)->count; entry++)
