# The scripts are installed where each shell looks, and built in for "hookrun completion".
bashcompletiondir = $(datadir)/bash-completion/completions
fishcompletiondir = $(datadir)/fish/vendor_completions.d
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = completions/hookrun.bash
dist_fishcompletion_DATA = completions/hookrun.fish
dist_zshcompletion_DATA = completions/_hookrun

nodist_libhookrun_a_SOURCES += completion_data.c
completion_data.c: $(dist_bashcompletion_DATA) $(dist_fishcompletion_DATA) $(dist_zshcompletion_DATA)
	$(AM_V_GEN)$(EMBED) completion_scripts $(srcdir)/completions $(^F) >$@.tmp && mv $@.tmp $@
