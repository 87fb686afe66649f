# One non-recursive Makefile. Each folder lists its own files in a local.mk.

AM_CPPFLAGS = -include config.h -I$(srcdir)/src $(DEPS_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wformat-security -Wno-missing-field-initializers $(EXTRA_CFLAGS)
AM_LDFLAGS = $(EXTRA_LDFLAGS)
ARFLAGS = cr

noinst_LIBRARIES = libhookrun.a
libhookrun_a_SOURCES =
nodist_libhookrun_a_SOURCES =

bin_PROGRAMS = hookrun
hookrun_SOURCES = src/cli/main.c
hookrun_LDADD = libhookrun.a $(DEPS_LIBS) -lm
hookrun_LDFLAGS = $(AM_LDFLAGS)
if STATIC_PROGRAM
hookrun_SOURCES += src/cli/standalone.c
hookrun_LDFLAGS += -static-pie
endif

check_PROGRAMS =
TESTS = $(check_PROGRAMS)
LDADD = $(hookrun_LDADD) $(CMOCKA_LIBS)

CLEANFILES = $(nodist_libhookrun_a_SOURCES)

# These go into the tarball whole.
FOLDERS = .ci debian docs hooks scripts templates tests/bench tests/cluster tests/corpus tests/e2e tests/fuzz tests/unit/data
EXTRA_DIST = .clang-format .clang-tidy .flake8 CONTRIBUTING.md LICENSE build-aux/embed \
	$(wildcard $(FOLDERS:%=$(srcdir)/%))

dist-hook:
	chmod -R u+w $(distdir)
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

installcheck-local:
	$(DESTDIR)$(bindir)/hookrun version

# $(EMBED) SYMBOL FOLDER FILE... writes the C source of a table of built-in files: see src/base/embedded.h.
EMBED = $(SHELL) $(srcdir)/build-aux/embed

include src/base/local.mk
include src/gocompat/local.mk
include src/value/local.mk
include src/template/local.mk
include src/template/functions/local.mk
include src/chart/local.mk
include src/secrets/local.mk
include src/http/local.mk
include src/kube/local.mk
include src/ready/local.mk
include src/events/local.mk
include src/wait/local.mk
include src/plugin/local.mk
include src/source/local.mk
include src/scaffold/local.mk
include src/release/local.mk
include src/cli/local.mk
include completions/local.mk
include man/local.mk
include tests/local.mk
