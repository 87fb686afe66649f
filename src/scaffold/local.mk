libhookrun_a_SOURCES += src/scaffold/chart_edit.c src/scaffold/chart_edit.h
libhookrun_a_SOURCES += src/scaffold/hook_needs.c src/scaffold/hook_needs.h
libhookrun_a_SOURCES += src/scaffold/starter.c src/scaffold/starter.h
libhookrun_a_SOURCES += src/scaffold/stock_hooks.c src/scaffold/stock_hooks.h

starter_files = .helmignore
starter_files += Chart.yaml
starter_files += templates/NOTES.txt
starter_files += templates/_helpers.tpl
starter_files += templates/deployment.yaml
starter_files += templates/migration.yaml
starter_files += templates/pvc.yaml
starter_files += templates/service.yaml
starter_files += templates/test.yaml
starter_files += values.yaml

stock_hook_files = index.yaml
stock_hook_files += backup/hook.yaml backup/values.yaml
stock_hook_files += migrate/hook.yaml migrate/values.yaml
stock_hook_files += notify/hook.yaml notify/values.yaml
stock_hook_files += smoke-test/hook.yaml smoke-test/values.yaml
stock_hook_files += wait-for/hook.yaml wait-for/values.yaml

nodist_libhookrun_a_SOURCES += src/scaffold/starter_data.c src/scaffold/stock_hooks_data.c

src/scaffold/starter_data.c: $(starter_files:%=templates/%) build-aux/embed
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(EMBED) starter_files $(srcdir)/templates $(starter_files) >$@.tmp && mv $@.tmp $@

src/scaffold/stock_hooks_data.c: $(stock_hook_files:%=hooks/%) build-aux/embed
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(EMBED) stock_hook_files $(srcdir)/hooks $(stock_hook_files) >$@.tmp && mv $@.tmp $@

