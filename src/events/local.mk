libhookrun_a_SOURCES += src/events/event.c src/events/event.h
