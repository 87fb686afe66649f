#include "kube/sides.h"

#include "value/compare.h"

struct walk {
    struct arena *arena;
    sides_visitor *visit;
    const void *context;
};

struct sides sides_member(struct sides map, const char *key)
{
    return (struct sides){ object_member(map.previous, key), object_member(map.desired, key),
                           object_member(map.live, key) };
}

struct sides sides_get(struct sides map, const char *path)
{
    return (struct sides){ object_get(map.previous, path), object_get(map.desired, path), object_get(map.live, path) };
}

static json_object *find_twin(json_object *list, json_object *item, const char *key)
{
    array_each(other, list) {
        if (compare_equal(object_member(other, key), object_member(item, key)))
            return other;
    }
    return NULL;
}

static void descend(const struct walk *walk, struct sides map, struct text pattern)
{
    struct text step, names, name;
    if (!object_is_map(map.desired) || !object_is_map(map.live))
        return;
    if (!pattern.length || !text_split(&step, &pattern, '.')) {
        walk->visit(map, walk->context);
        return;
    }
    text_split(&names, &step, '[');
    const char *key = step.length ? arena_string(walk->arena, text_slice(step, 0, step.length - 1)) : NULL;
    while (text_split(&name, &names, '|')) {
        struct sides field = sides_member(map, arena_string(walk->arena, name));
        if (!key)
            descend(walk, field, pattern);
        array_each(item, key ? field.desired : NULL) {
            descend(walk,
                    (struct sides){ find_twin(field.previous, item, key), item, find_twin(field.live, item, key) },
                    pattern);
        }
    }
}

static const char *pod_path(json_object *object)
{
    if (object_is(object, "", "Pod"))
        return "spec";
    if (object_is(object, "", "PodTemplate"))
        return "template.spec";
    return object_is(object, "batch", "CronJob") ? "spec.jobTemplate.spec.template.spec" : "spec.template.spec";
}

void sides_visit(struct sides object, const char *pattern, sides_visitor *visit, const void *context)
{
    cleanup_arena struct arena *arena = arena_new();
    struct text rest = text_of(pattern);
    if (text_take(&rest, TEXT("POD"))) {
        text_take_byte(&rest, '.');
        object = sides_get(object, pod_path(object.desired));
    }
    descend(&(struct walk){ arena, visit, context }, object, rest);
}
