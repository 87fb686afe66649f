libhookrun_a_SOURCES += src/cli/command.c src/cli/command.h src/cli/commands.def
libhookrun_a_SOURCES += src/cli/command_line.c src/cli/command_line.h
libhookrun_a_SOURCES += src/cli/flag.c src/cli/flag.h
libhookrun_a_SOURCES += src/cli/global_options.c src/cli/global_options.h
libhookrun_a_SOURCES += src/cli/help.c src/cli/help.h
libhookrun_a_SOURCES += src/cli/print.c src/cli/print.h
libhookrun_a_SOURCES += src/cli/version.c
