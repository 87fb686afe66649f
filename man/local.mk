dist_man_MANS += man/hookrun-completion.1
dist_man_MANS += man/hookrun-events.5
dist_man_MANS += man/hookrun-help.1
dist_man_MANS += man/hookrun-ready.1
dist_man_MANS += man/hookrun-version.1
dist_man_MANS += man/hookrun-wait.1
dist_man_MANS += man/hookrun.1
