libhookrun_a_SOURCES += src/source/archive.c src/source/archive.h
libhookrun_a_SOURCES += src/source/chart_edit.c src/source/chart_edit.h
libhookrun_a_SOURCES += src/source/choice.c src/source/choice.h
libhookrun_a_SOURCES += src/source/client.c src/source/client.h
libhookrun_a_SOURCES += src/source/credentials.c src/source/credentials.h
libhookrun_a_SOURCES += src/source/fetch.c src/source/fetch.h
libhookrun_a_SOURCES += src/source/index.c src/source/index.h
libhookrun_a_SOURCES += src/source/index_skim.c src/source/index_skim.h
libhookrun_a_SOURCES += src/source/lock_file.c src/source/lock_file.h
libhookrun_a_SOURCES += src/source/oci.c src/source/oci.h
libhookrun_a_SOURCES += src/source/package.c src/source/package.h
libhookrun_a_SOURCES += src/source/registry.c src/source/registry.h
libhookrun_a_SOURCES += src/source/registry_session.c src/source/registry_session.h
libhookrun_a_SOURCES += src/source/repository.c src/source/repository.h
libhookrun_a_SOURCES += src/source/repository_list.c src/source/repository_list.h
libhookrun_a_SOURCES += src/source/starter.c src/source/starter.h
libhookrun_a_SOURCES += src/source/stock_hooks.c src/source/stock_hooks.h
libhookrun_a_SOURCES += src/source/vendor.c src/source/vendor.h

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
stock_hook_files += smoke-test/hook.yaml smoke-test/values.yaml
stock_hook_files += wait-for/hook.yaml wait-for/values.yaml

nodist_libhookrun_a_SOURCES += src/source/starter_data.c src/source/stock_hooks_data.c

src/source/starter_data.c: $(starter_files:%=templates/%) build-aux/embed
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(EMBED) starter_files $(srcdir)/templates $(starter_files) >$@.tmp && mv $@.tmp $@

src/source/stock_hooks_data.c: $(stock_hook_files:%=hooks/%) build-aux/embed
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(EMBED) stock_hook_files $(srcdir)/hooks $(stock_hook_files) >$@.tmp && mv $@.tmp $@

