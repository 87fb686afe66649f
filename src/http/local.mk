libhookrun_a_SOURCES += src/http/download.c src/http/download.h
libhookrun_a_SOURCES += src/http/handle.c src/http/handle.h
libhookrun_a_SOURCES += src/http/http.c src/http/http.h
libhookrun_a_SOURCES += src/http/legacy.c src/http/legacy.h
libhookrun_a_SOURCES += src/http/libcurl.h
libhookrun_a_SOURCES += src/http/loop.c src/http/loop.h
libhookrun_a_SOURCES += src/http/pool.c src/http/pool.h
libhookrun_a_SOURCES += src/http/retry.c src/http/retry.h
libhookrun_a_SOURCES += src/http/trust.c src/http/trust.h
libhookrun_a_SOURCES += src/http/url.c src/http/url.h
if LATE_LIBCURL
libhookrun_a_SOURCES += src/http/libcurl.c
endif
