/* ownership.h: the label and annotations by which Helm marks an object as a release's own. */
#pragma once

#include "release/store/record.h"
#include "value/object.h"

/* Every object of every release matches this. Hooks and the contents of crds/ are not marked. */
#define OWNERSHIP_SELECTOR "app.kubernetes.io/managed-by=Helm"

enum owner { OWNER_NOBODY, OWNER_THIS_RELEASE, OWNER_OTHER_RELEASE };

void ownership_mark(json_object *object, const struct revision *revision);

/* Whose the annotations say it is. */
enum owner ownership_of(json_object *live, const struct revision *revision);

/* "release NAME in namespace NAMESPACE", for an object that some release owns. */
const char *ownership_describe(struct arena *arena, json_object *live);

/* Refuses an existing object that `revision` may not adopt: one without all three of its marks. */
int ownership_check(json_object *live, const struct revision *revision, struct error **error);

/* Adds to the list in which a run keeps the objects that it found rather than created. */
void ownership_note_adoption(struct buffer *list, json_object *live);

/* Whether the object was there before `revision`, which is loaded, laid claim to it. */
bool ownership_was_adopted(json_object *live, const struct revision *revision);
