libhookrun_a_SOURCES += src/release/diff/comparison.c src/release/diff/comparison.h
libhookrun_a_SOURCES += src/release/diff/draft.c src/release/diff/draft.h
