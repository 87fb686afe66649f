dist_man_MANS += man/hookrun.1
dist_man_MANS += man/hookrun-completion.1
dist_man_MANS += man/hookrun-help.1
dist_man_MANS += man/hookrun-version.1
