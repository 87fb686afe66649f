/* hook_log.h: reads the log of each run of each container of one hook's pods, once, and keeps the last lines. */
#pragma once

#include "events/event.h"
#include "secrets/mask.h"

/* What the logs of one wait share. */
struct hook_log_setup {
    struct arena *arena;
    struct kube_client *client;
    struct reporter *reporter;
    const struct mask *mask;
    bool live;    /* emit each line as it comes */
    bool refused; /* set once the server has forbidden reading logs */
};

/* The last lines are kept in *tail, each as "[container] text". The log lives in the setup's arena. */
struct hook_log *hook_log_new(struct hook_log_setup *setup, struct kube_ref hook, struct buffer *tail);

/* Starts reading whichever runs this state of the pod reveals. */
void hook_log_see_pod(struct hook_log *log, json_object *pod);

/* For a hook that ended at the monotonic time `ended`: until when its logs are worth waiting for. It is in the past
 * once all have been read. A container that has stopped is given longer than one that may never stop. */
int64_t hook_log_patience(struct hook_log *log, int64_t ended);

/* Ends all reading. The lines that were kept remain. */
void hook_log_stop(struct hook_log *log);

/* Emits the lines that were kept. */
void hook_log_replay(const struct hook_log *log);

/* Adds the last `count` lines of the latest run of this container that wrote any; of any container if `pod` is "". */
void hook_log_last_lines(struct strings *out, const struct hook_log *log, const char *pod, const char *container,
                         size_t count);
