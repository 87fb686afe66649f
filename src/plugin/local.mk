libhookrun_a_SOURCES += src/plugin/catalog.c src/plugin/catalog.h
libhookrun_a_SOURCES += src/plugin/plugin.c src/plugin/plugin.h
libhookrun_a_SOURCES += src/plugin/run.c src/plugin/run.h
