# A unit test is one line below and one source file. SOURCE_FOLDER lets it find its data from any build folder.
AM_CPPFLAGS += $(CMOCKA_CFLAGS) -DSOURCE_FOLDER='"$(abs_srcdir)"'
EXTRA_DIST += tests/unit/unit.h
