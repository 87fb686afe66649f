libhookrun_a_SOURCES += src/ready/batch.c
libhookrun_a_SOURCES += src/ready/cause.c src/ready/cause.h
libhookrun_a_SOURCES += src/ready/checkers.h
libhookrun_a_SOURCES += src/ready/config_connector.c
libhookrun_a_SOURCES += src/ready/generic.c src/ready/generic.h
libhookrun_a_SOURCES += src/ready/index.c src/ready/index.h
libhookrun_a_SOURCES += src/ready/ready.c src/ready/ready.h
libhookrun_a_SOURCES += src/ready/related.c src/ready/related.h
libhookrun_a_SOURCES += src/ready/resource.c
libhookrun_a_SOURCES += src/ready/rule_check.c
libhookrun_a_SOURCES += src/ready/rules.c src/ready/rules.h
libhookrun_a_SOURCES += src/ready/signal.c src/ready/signal.h
libhookrun_a_SOURCES += src/ready/status.c src/ready/status.h
libhookrun_a_SOURCES += src/ready/verdict.c src/ready/verdict.h
libhookrun_a_SOURCES += src/ready/vocabulary.c src/ready/vocabulary.h
libhookrun_a_SOURCES += src/ready/workload.c
libhookrun_a_SOURCES += src/ready/cel/cel.h
libhookrun_a_SOURCES += src/ready/cel/evaluator.c
libhookrun_a_SOURCES += src/ready/cel/functions.c src/ready/cel/functions.h
libhookrun_a_SOURCES += src/ready/cel/lexer.c src/ready/cel/lexer.h
libhookrun_a_SOURCES += src/ready/cel/parser.c
libhookrun_a_SOURCES += src/ready/cel/syntax.h

# The built-in rules for custom resources.
ready_rules =
ready_rules += src/ready/rules/ack.yaml
ready_rules += src/ready/rules/argo.yaml
ready_rules += src/ready/rules/cert-manager.yaml
ready_rules += src/ready/rules/cloudnative-pg.yaml
ready_rules += src/ready/rules/cluster-api.yaml
ready_rules += src/ready/rules/crossplane.yaml
ready_rules += src/ready/rules/elastic.yaml
ready_rules += src/ready/rules/external-secrets.yaml
ready_rules += src/ready/rules/flux.yaml
ready_rules += src/ready/rules/gateway-api.yaml
ready_rules += src/ready/rules/gloo.yaml
ready_rules += src/ready/rules/karpenter.yaml
ready_rules += src/ready/rules/keda.yaml
ready_rules += src/ready/rules/kubevirt.yaml
ready_rules += src/ready/rules/olm.yaml
ready_rules += src/ready/rules/openkruise.yaml
ready_rules += src/ready/rules/opentelemetry.yaml
ready_rules += src/ready/rules/prometheus-operator.yaml
ready_rules += src/ready/rules/rabbitmq.yaml
ready_rules += src/ready/rules/strimzi.yaml
EXTRA_DIST += $(ready_rules)
nodist_libhookrun_a_SOURCES += src/ready/rules_data.c

src/ready/rules_data.c: $(ready_rules) build-aux/embed src/ready/local.mk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(EMBED) ready_rule_files $(srcdir) $(ready_rules) >$@.tmp && mv $@.tmp $@
