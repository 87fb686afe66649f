libhookrun_a_SOURCES += src/secrets/conceal.c src/secrets/conceal.h
libhookrun_a_SOURCES += src/secrets/embedded.c src/secrets/embedded.h
libhookrun_a_SOURCES += src/secrets/mask.c src/secrets/mask.h
libhookrun_a_SOURCES += src/secrets/needles.c src/secrets/needles.h
libhookrun_a_SOURCES += src/secrets/omit.c src/secrets/omit.h
