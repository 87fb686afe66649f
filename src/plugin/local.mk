libhookrun_a_SOURCES += src/plugin/archive.c src/plugin/archive.h
libhookrun_a_SOURCES += src/plugin/catalog.c src/plugin/catalog.h
libhookrun_a_SOURCES += src/plugin/git.c src/plugin/git.h
libhookrun_a_SOURCES += src/plugin/install.c src/plugin/install.h
libhookrun_a_SOURCES += src/plugin/plugin.c src/plugin/plugin.h
libhookrun_a_SOURCES += src/plugin/run.c src/plugin/run.h
