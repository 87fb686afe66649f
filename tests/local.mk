# A unit test is one line below and one source file. SOURCE_FOLDER lets it find its data from any build folder.
AM_CPPFLAGS += $(CMOCKA_CFLAGS) -DSOURCE_FOLDER='"$(abs_srcdir)"'
EXTRA_DIST += tests/unit/format_cases.h
EXTRA_DIST += tests/unit/plan_text.h
EXTRA_DIST += tests/unit/unit.h

# Every tests/fuzz/NAME.c is a libFuzzer target. "make fuzzers" builds them, after ./configure --enable-fuzzers.
FUZZERS = $(patsubst $(srcdir)/tests/fuzz/%.c,fuzzers/%,$(wildcard $(srcdir)/tests/fuzz/*.c))
CLEANFILES += $(FUZZERS)
.PHONY: fuzzers
fuzzers: $(FUZZERS)
fuzzers/%: $(srcdir)/tests/fuzz/%.c libhookrun.a
	$(AM_V_CCLD)$(MKDIR_P) fuzzers && $(COMPILE) -Wno-missing-prototypes -fsanitize=fuzzer $(LDFLAGS) -o $@ $< $(hookrun_LDADD)

check_PROGRAMS += tests/unit/test_base
check_PROGRAMS += tests/unit/test_cel
check_PROGRAMS += tests/unit/test_command_line
check_PROGRAMS += tests/unit/test_diff
check_PROGRAMS += tests/unit/test_difference
check_PROGRAMS += tests/unit/test_formats
check_PROGRAMS += tests/unit/test_glob
check_PROGRAMS += tests/unit/test_http
check_PROGRAMS += tests/unit/test_kube_config
check_PROGRAMS += tests/unit/test_kube_patch
check_PROGRAMS += tests/unit/test_manifest
check_PROGRAMS += tests/unit/test_manual
check_PROGRAMS += tests/unit/test_markdown
check_PROGRAMS += tests/unit/test_mask
check_PROGRAMS += tests/unit/test_needs
check_PROGRAMS += tests/unit/test_number
check_PROGRAMS += tests/unit/test_ready
check_PROGRAMS += tests/unit/test_planner
check_PROGRAMS += tests/unit/test_recovery
check_PROGRAMS += tests/unit/test_release
check_PROGRAMS += tests/unit/test_saved_plan
check_PROGRAMS += tests/unit/test_schema
check_PROGRAMS += tests/unit/test_selector
check_PROGRAMS += tests/unit/test_source
check_PROGRAMS += tests/unit/test_tar
check_PROGRAMS += tests/unit/test_template
check_PROGRAMS += tests/unit/test_template_cases
check_PROGRAMS += tests/unit/test_template_functions
check_PROGRAMS += tests/unit/test_yaml
