# Read after a build folder's Makefile, for its flags: gcc, clang and clang-tidy must have no warning.
LINTED = $(filter %.c,$(hookrun_SOURCES) $(libhookrun_a_SOURCES)) $(check_PROGRAMS:=.c) $(FUZZERS:fuzzers/%=tests/fuzz/%.c)
LINT_FLAGS = $(DEFS) -DLINTING $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(AM_CFLAGS) -O1 -Werror

lint: $(LINTED:%=lint/%)
lint/tests/fuzz/%: LINT_FLAGS += -Wno-missing-prototypes
lint/%: $(srcdir)/%
	gcc -fsyntax-only $(LINT_FLAGS) $<
	clang-tidy --quiet --checks='clang-diagnostic-*' $< -- -fno-caret-diagnostics $(LINT_FLAGS)
