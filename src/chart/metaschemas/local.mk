metaschemas = draft-04/schema.json
metaschemas += draft-06/schema.json
metaschemas += draft-07/schema.json
metaschemas += draft/2019-09/meta/applicator.json
metaschemas += draft/2019-09/meta/content.json
metaschemas += draft/2019-09/meta/core.json
metaschemas += draft/2019-09/meta/format.json
metaschemas += draft/2019-09/meta/meta-data.json
metaschemas += draft/2019-09/meta/validation.json
metaschemas += draft/2019-09/schema.json
metaschemas += draft/2020-12/meta/applicator.json
metaschemas += draft/2020-12/meta/content.json
metaschemas += draft/2020-12/meta/core.json
metaschemas += draft/2020-12/meta/format-annotation.json
metaschemas += draft/2020-12/meta/format-assertion.json
metaschemas += draft/2020-12/meta/meta-data.json
metaschemas += draft/2020-12/meta/unevaluated.json
metaschemas += draft/2020-12/meta/validation.json
metaschemas += draft/2020-12/schema.json

EXTRA_DIST += src/chart/metaschemas
nodist_libhookrun_a_SOURCES += src/chart/metaschemas_data.c

src/chart/metaschemas_data.c: $(metaschemas:%=src/chart/metaschemas/%) build-aux/embed
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(EMBED) schema_metaschemas $(srcdir)/src/chart/metaschemas $(metaschemas) >$@.tmp && mv $@.tmp $@
