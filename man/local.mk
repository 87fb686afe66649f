# Every man/NAME.SECTION is a page, in mdoc. "make" assembles it into manual/NAME.SECTION in the build folder, and that
# is what is installed, linted and tested. Read one with "man build/manual/hookrun-upgrade.1".
#
# A command's page names every flag that the command takes, in an item such as ".It Fl f , Fl -values Ar file";
# tests/unit/test_manual.c compares the items with --help. What several commands share is written once, in man/shared/,
# and a line such as
#     .so shared/hooks.mdoc
# is replaced by that file, which may have such lines too. A file named *-items.mdoc holds bare items, for a list that
# the page opens and closes. The others are whole subsections. shared/global.mdoc is added to each command's page unasked.

WRITTEN_PAGES = $(wildcard $(srcdir)/man/*.[157])
PAGE_PARTS = $(wildcard $(srcdir)/man/shared/*.mdoc)
PAGES = $(WRITTEN_PAGES:$(srcdir)/man/%=manual/%)

man1_MANS = $(filter %.1,$(PAGES))
man5_MANS = $(filter %.5,$(PAGES))
man7_MANS = $(filter %.7,$(PAGES))
EXTRA_DIST += build-aux/assemble-page.awk $(WRITTEN_PAGES) $(PAGE_PARTS)
CLEANFILES += $(PAGES)

manual/%: $(srcdir)/man/% $(PAGE_PARTS) $(srcdir)/build-aux/assemble-page.awk
	$(AM_V_GEN)$(MKDIR_P) manual && $(AWK) -v folder=$(srcdir)/man -f $(srcdir)/build-aux/assemble-page.awk $< >$@.tmp && mv $@.tmp $@
