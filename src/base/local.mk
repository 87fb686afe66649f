libhookrun_a_SOURCES += src/base/regex.h
libhookrun_a_SOURCES += src/base/unicode.c src/base/unicode.h src/base/unicode_tables.h
