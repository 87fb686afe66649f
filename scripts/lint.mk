# Read after a build folder's Makefile, for its flags: gcc and clang must have no warning, nor clang-tidy about src/.
LINTED = $(filter %.c,$(hookrun_SOURCES) $(libhookrun_a_SOURCES)) $(check_PROGRAMS:=.c) $(FUZZERS:fuzzers/%=tests/fuzz/%.c)
LINT_FLAGS = $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(AM_CFLAGS) -O1 -Werror

lint: $(LINTED:%=lint/%)
lint/tests/fuzz/%: LINT_FLAGS += -Wno-missing-prototypes
lint/%: $(srcdir)/%
	gcc -fsyntax-only $(LINT_FLAGS) $<
	$(if $(filter src/%,$*),clang-tidy --quiet --checks='clang-diagnostic-*' $< -- -fno-caret-diagnostics,clang -fsyntax-only $<) $(LINT_FLAGS)
