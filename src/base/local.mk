libhookrun_a_SOURCES += src/base/regex.h
