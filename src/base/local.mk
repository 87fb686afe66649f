libhookrun_a_SOURCES += src/base/arena.c src/base/arena.h
libhookrun_a_SOURCES += src/base/ascii.h
libhookrun_a_SOURCES += src/base/buffer.c src/base/buffer.h
libhookrun_a_SOURCES += src/base/calendar.c src/base/calendar.h
libhookrun_a_SOURCES += src/base/clock.c src/base/clock.h
libhookrun_a_SOURCES += src/base/diff.c src/base/diff.h
libhookrun_a_SOURCES += src/base/embedded.h
libhookrun_a_SOURCES += src/base/encoding.c src/base/encoding.h
libhookrun_a_SOURCES += src/base/error.c src/base/error.h
libhookrun_a_SOURCES += src/base/file.c src/base/file.h
libhookrun_a_SOURCES += src/base/gzip.c src/base/gzip.h
libhookrun_a_SOURCES += src/base/late.c src/base/late.h
libhookrun_a_SOURCES += src/base/libcrypto.h
libhookrun_a_SOURCES += src/base/macros.h
libhookrun_a_SOURCES += src/base/memory.c src/base/memory.h
libhookrun_a_SOURCES += src/base/parallel.c src/base/parallel.h
libhookrun_a_SOURCES += src/base/path.c src/base/path.h
libhookrun_a_SOURCES += src/base/pipe.c src/base/pipe.h
libhookrun_a_SOURCES += src/base/process.c src/base/process.h
libhookrun_a_SOURCES += src/base/signals.c src/base/signals.h
libhookrun_a_SOURCES += src/base/table.c src/base/table.h
libhookrun_a_SOURCES += src/base/tar.c src/base/tar.h
libhookrun_a_SOURCES += src/base/text.c src/base/text.h
libhookrun_a_SOURCES += src/base/utf8.c src/base/utf8.h
libhookrun_a_SOURCES += src/base/vector.c src/base/vector.h

if LINKED_SHA256
libhookrun_a_LIBADD = src/base/sha256.o
CLEANFILES += src/base/sha256.o
src/base/sha256.o: $(LIBCRYPTO_ARCHIVE) src/base/$(am__dirstamp)
	$(AM_V_CCLD)$(CC) -r -nostdlib -Wl,-u,SHA256_Init -o $@ $(LIBCRYPTO_ARCHIVE)
endif
