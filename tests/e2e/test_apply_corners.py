"""Changes that go wrong when a manifest is written word for word, by each method of applying."""
import base64
import itertools

import pytest

from support import eventually
from support.api import has_condition
from support.charts import (annotate, claim, config_map, crd, deployment, hook, hook_pod, resource, secret,
                            stateful_set)

METHODS = ["--server-side=true", "--server-side=false"]
each_method = pytest.mark.parametrize("method", METHODS)


def web(name="web", container=None, pod=None, make=deployment, **spec):
    """A workload without pods. None removes a field of its spec."""
    item = make(name, replicas=0, spec=pod)
    item["spec"] = {key: value for key, value in {**item["spec"], **spec}.items() if value is not None}
    container_of(item).update(container or {})
    return item


def container_of(item):
    return item["spec"]["template"]["spec"]["containers"][0]


def env(*pairs):
    return [dict(zip(("name", "value"), pair.split("="))) for pair in pairs]


def values_of(api, name):
    return {key: base64.b64decode(value).decode() for key, value in api.get("Secret", name).get("data", {}).items()}


def managers_of(api, kind, name):
    return [entry["operation"] for entry in api.get(kind, name)["metadata"]["managedFields"]
            if entry["manager"] == "helm"]


def failing():
    return hook_pod("check", "post-upgrade", exit_code=1)


@each_method
def test_a_key_dropped_from_string_data_goes(hookrun, helm, api, make_chart, method):
    def encoded(name, **data):
        return resource("v1", "Secret", name, data={k: base64.b64encode(v.encode()).decode() for k, v in data.items()})

    helm("install", "app", make_chart(secret("some", kept="1", revoked="2"), secret("all", revoked="2"),
                                      secret("moved", a="1", revoked="2"), encoded("back", a="1", revoked="2")), method)
    api.patch("Secret", "all", {"stringData": {"theirs": "z"}})
    chart = make_chart(secret("some", kept="1", new="3"), resource("v1", "Secret", "all"), encoded("moved", a="1"),
                       secret("back", a="1"))
    assert hookrun("plan", "app", chart).stdout.count("-  revoked:") == 4
    hookrun("upgrade", chart)
    assert [values_of(api, name) for name in ("some", "all", "moved", "back")] == [
        {"kept": "1", "new": "3"}, {"theirs": "z"}, {"a": "1"}, {"a": "1"}]
    hookrun("plan", "app", chart, "--exit-code")
    hookrun("rollback", "app")
    assert values_of(api, "some") == {"kept": "1", "revoked": "2"}
    helm("upgrade", "app", make_chart(secret("some", kept="9", revoked="9")))
    assert values_of(api, "some") == {"kept": "9", "revoked": "9"}


def kept(item):
    return annotate(item, {"helm.sh/resource-policy": "keep"})


@each_method
def test_a_hook_that_is_updated_in_place_loses_what_it_dropped(hookrun, api, make_chart, namespace, method):
    def chart(**data):
        labelled = resource("v1", "Namespace", namespace, metadata={"name": namespace, "labels": data})
        items = kept(secret("login", **data)), kept(config_map("settings", **data)), labelled
        return make_chart(*(hook(item, "pre-install,pre-upgrade") for item in items))

    hookrun("install", chart(good="1", revoked="2"), method)
    api.patch("ConfigMap", "settings", {"data": {"theirs": "z"}})
    hookrun("upgrade", chart(good="1"))
    assert values_of(api, "login") == {"good": "1"}
    assert api.get("ConfigMap", "settings")["data"] == {"good": "1", "theirs": "z"}
    assert "revoked" not in api.get("Namespace", namespace)["metadata"]["labels"]


def test_a_dropped_key_goes_though_no_record_has_it(hookrun, api, make_chart):
    hookrun("install", make_chart(kept(secret("login", good="1", revoked="2"))))
    hookrun("uninstall", "app")
    api.patch("Secret", "login", {"stringData": {"theirs": "z"}})
    chart = make_chart(secret("login", good="1"))
    assert "-  revoked:" in hookrun("plan", "app", chart).stdout
    hookrun("install", chart)
    assert values_of(api, "login") == {"good": "1", "theirs": "z"}


@each_method
def test_an_unchanged_secret_is_not_sent(hookrun, api, proxy, make_chart, method):
    chart = make_chart(secret("login", password="hunter2"))
    hookrun("install", chart, method)
    hookrun("upgrade", chart, "--kubeconfig", proxy.kubeconfig)
    assert not any(request.is_write and "/secrets/login" in request.path for request in proxy.requests)


def autoscaler(target, kind="Deployment"):
    return resource("autoscaling/v2", "HorizontalPodAutoscaler", target, spec={
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": kind, "name": target}, "minReplicas": 2, "maxReplicas": 9})


@pytest.mark.parametrize("method, flags", [(METHODS[0], []), (METHODS[1], []), (METHODS[1], ["--force-replace"]),
                                           (METHODS[1], METHODS[:1])], ids=["ssa", "csa", "replace", "csa to ssa"])
def test_replicas_are_handed_to_an_autoscaler(hookrun, helm, api, make_chart, record, method, flags):
    def workloads(replicas):
        nowhere = {"nodeSelector": {"no": "where"}}
        return [web(name, pod=nowhere, make=make, replicas=replicas) for name, make in (
            ("web", deployment), ("db", stateful_set), ("outside", deployment), ("alone", deployment))]

    hookrun("install", make_chart(*workloads(3)), method)
    api.create(autoscaler("outside"))
    seen = record("Deployment", "StatefulSet")
    chart = make_chart(*workloads(None), autoscaler("web"), autoscaler("db", "StatefulSet"))
    assert hookrun("plan", "app", chart, *flags).stdout.count("-  replicas: 3") == 1
    hookrun("upgrade", chart, *flags)
    assert api.get("Deployment", "alone")["spec"]["replicas"] == 1
    helm("upgrade", "app", chart)
    assert {change.object["spec"]["replicas"] for change in seen.changes() if change.name != "alone"} <= {3}

    api.request("PATCH", api.path("Deployment", "web", "scale") + "?fieldManager=kube-controller-manager",
                {"spec": {"replicas": 4}}, "application/merge-patch+json")
    hookrun("rollback", "app", 1)
    assert api.get("Deployment", "web")["spec"]["replicas"] == 3


def variants():
    """For each object, specs of which any may follow any other."""
    def service(**spec):
        return resource("v1", "Service", "front", spec={"ports": [{"port": 80}], **spec})

    def probe(handler):
        return {"livenessProbe": handler, "lifecycle": {"preStop": handler}}

    return [
        [web(), web(strategy={"type": "Recreate"}), web(strategy={"type": "RollingUpdate"})],
        [web("db", make=stateful_set), web("db", make=stateful_set, updateStrategy={"type": "OnDelete"})],
        [web("probe", probe({"httpGet": {"port": 80}})), web("probe", probe({"exec": {"command": ["x"]}}))],
        [web("volume", pod={"volumes": [{"name": "v", **source}]})
         for source in ({}, {"configMap": {"name": "x"}}, {"secret": {"secretName": "x"}})],
        [web("account", pod=pod) for pod in ({"serviceAccountName": "a"}, {}, {"serviceAccount": "b"})],
        [web("env", {"env": [{"name": "A", **source}]})
         for source in ({"value": "1"}, {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}})],
        [service(sessionAffinity="ClientIP"), service(type="LoadBalancer", externalTrafficPolicy="Local"),
         service(type="NodePort"), service(type="ExternalName", externalName="example.com")],
        [resource("v1", "ReplicationController", "old", spec={"replicas": 0, "template": web(name)["spec"]["template"]})
         for name in ("a", "b")]]


def without_addresses(spec):
    ports = [{**port, "nodePort": "nodePort" in port} for port in spec.get("ports", [])]
    return {**spec, "ports": ports, **{key: key in spec for key in ("clusterIP", "clusterIPs", "healthCheckNodePort")}}


@each_method
@pytest.mark.parametrize("adopts", [False, True], ids=["upgrade", "adoption"])
def test_any_valid_spec_may_follow_any_other(hookrun, helm, api, make_chart, method, adopts):
    def named(item, name):
        return {**item, "metadata": {"name": name}}

    def assert_as_if_new(items):
        for item in items:
            kind, name = item["kind"], item["metadata"]["name"]
            new = api.request("POST", api.path(kind) + "?dryRun=All", named(item, "new"))
            assert without_addresses(api.get(kind, name)["spec"]) == without_addresses(new["spec"]), name

    pairs = [pair for each in variants() for pair in itertools.permutations(each, 2)]
    if adopts:  # what the chart does not mention stays, so only a change of choice must give a new object's spec
        pairs = [(each[0], each[1]) for each in variants() if each[0]["metadata"]["name"] not in ("account", "front")]
    before, after = ([named(pair[side], f"{pair[side]['metadata']['name']}-{n}") for n, pair in enumerate(pairs)]
                     for side in (0, 1))
    if adopts:
        for item in before:
            api.create(item)
        hookrun("install", make_chart(*after), method, "--take-ownership", "--force-conflicts")
        assert_as_if_new(after)
        return
    hookrun("install", make_chart(*before), method)
    hookrun("plan", "app", make_chart(*after))
    hookrun("upgrade", make_chart(*after))
    assert_as_if_new(after)
    hookrun("rollback", "app")
    assert_as_if_new(before)
    helm("upgrade", "app", make_chart(*before))


def test_dropping_a_default_overrules_no_other_manager(hookrun, api, make_chart):
    hookrun("install", make_chart(web(minReadySeconds=1)))
    api.patch("Deployment", "web", {"spec": {"minReadySeconds": 2}})
    chart = make_chart(web(minReadySeconds=1, strategy={"type": "Recreate"}))
    assert ".spec.minReadySeconds" in hookrun.fails("upgrade", chart)
    hookrun("upgrade", chart, "--force-conflicts")
    assert managers_of(api, "Deployment", "web") == ["Apply"]


@each_method
def test_fields_that_a_controller_fills_are_left_to_it(hookrun, api, make_chart, namespace, method):
    def role(name, **fields):
        return resource("rbac.authorization.k8s.io/v1", "ClusterRole", f"{namespace}-{name}", **fields)

    def chart(whole):
        return make_chart(part, whole, resource(
            "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", namespace, webhooks=[{
                "name": "never.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"],
                "clientConfig": {"service": {"namespace": namespace, "name": "none"}, "caBundle": ""}}]))

    part = role("part", rules=[{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}])
    part["metadata"]["labels"] = {"part-of": namespace}
    whole = role("whole", rules=[], aggregationRule={"clusterRoleSelectors": [{"matchLabels": {"part-of": namespace}}]})
    hookrun("install", chart(whole), method)
    eventually(lambda: api.get("ClusterRole", f"{namespace}-whole")["rules"] == part["rules"])
    api.request("PATCH", api.path("ValidatingWebhookConfiguration", namespace), [
        {"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "Y2E="}], "application/json-patch+json")
    hookrun("plan", "app", chart(whole), "--exit-code")
    before = api.get("ClusterRole", f"{namespace}-whole")
    hookrun("upgrade", chart(whole))
    assert api.get("ClusterRole", f"{namespace}-whole") == before
    assert api.get("ValidatingWebhookConfiguration", namespace)["webhooks"][0]["clientConfig"]["caBundle"] == "Y2E="

    plain = role("whole", rules=[{"apiGroups": [""], "resources": ["services"], "verbs": ["get"]}])
    hookrun("upgrade", chart(plain))
    assert api.get("ClusterRole", f"{namespace}-whole")["rules"] == plain["rules"]
    hookrun("uninstall", "app")


@each_method
def test_lists_may_have_a_key_twice(hookrun, helm, api, make_chart, method):
    def assert_holds(item):
        live = api.get("Deployment", "web")
        for key in ("env", "ports"):
            assert container_of(live).get(key) == container_of(item).get(key)
        for key in ("hostAliases", "imagePullSecrets"):
            assert live["spec"]["template"]["spec"].get(key) == item["spec"]["template"]["spec"].get(key)
        assert managers_of(api, "Deployment", "web") == ["Apply" if method == METHODS[0] else "Update"]

    ports = [{"name": name, "containerPort": 80, "protocol": "TCP"} for name in ("http", "metrics")]
    pod = {"hostAliases": [{"ip": "10.0.0.1", "hostnames": [name]} for name in "ab"],
           "imagePullSecrets": [{"name": "a"}] * 2}
    life = [web(container={"env": env("A=1", "B=$(A)", "A=2"), "ports": ports}, pod=pod),
            web(container={"env": env("A=1", "B=$(A)", "A=3"), "ports": ports[:1]}),
            web(container={"env": env("A=4")}),
            web(container={"env": env("C=1", "C=1", "A=5", "A=6")}),
            web(container={"env": env("B=1")})]
    for item in life:
        hookrun("upgrade", "--install", make_chart(item), method)
        assert_holds(item)
        hookrun("plan", "app", make_chart(item), "--exit-code")
    hookrun("rollback", "app", 1)
    assert_holds(life[0])
    helm("upgrade", "app", make_chart(web(container={"env": env("A=7"), "ports": ports[:1]}, minReadySeconds=1)))
    assert api.get("Deployment", "web")["spec"]["minReadySeconds"] == 1


def test_duplicates_overrule_no_other_manager(hookrun, api, make_chart):
    chart = make_chart(web(container={"env": env("A=1", "A=2")}, minReadySeconds=1))
    hookrun("install", chart)
    api.patch("Deployment", "web", {"spec": {"minReadySeconds": 2}})
    assert ".spec.minReadySeconds" in hookrun.fails("upgrade", chart)
    hookrun("upgrade", chart, "--force-conflicts")
    assert api.get("Deployment", "web")["spec"]["minReadySeconds"] == 1


@each_method
def test_an_enlarged_claim_keeps_its_size(hookrun, api, make_chart, namespace, method):
    def chart(size, **data):
        data_claim = claim("data", namespace)
        data_claim["spec"]["resources"]["requests"]["storage"] = size
        return make_chart(data_claim, config_map("settings", **data))

    def size():
        return api.get("PersistentVolumeClaim", "data")["spec"]["resources"]["requests"]["storage"]

    api.create(resource("storage.k8s.io/v1", "StorageClass", namespace, provisioner="lab", allowVolumeExpansion=True))
    hookrun("install", chart("900Mi", key="old"), method, "--wait")
    hookrun("upgrade", chart("2Gi", key="new"))
    assert "storage" in hookrun.fails("upgrade", chart("500Mi", key="new"))
    warning = "PersistentVolumeClaim/data keeps its size of 2Gi, not the manifest's 900Mi"
    assert hookrun("rollback", "app", 1).stderr.count(warning) == 1
    assert (size(), api.get("ConfigMap", "settings")["data"]) == ("2Gi", {"key": "old"})
    for command in ("plan", "upgrade"):
        assert hookrun(command, chart("900Mi", key="newer")).stderr.count(warning) == 1
    api.delete("StorageClass", namespace)


def test_we_never_conflict_with_ourselves(hookrun, api, make_chart):
    hookrun("install", make_chart(config_map("settings", key="1")))
    hookrun.fails("upgrade", make_chart(config_map("settings", key="2", bad="x"), failing()), "--force-replace",
                  "--server-side=false")
    chart = make_chart(config_map("settings", key="3"))
    assert "-  bad: x" in hookrun("plan", "app", chart, "--server-side=true").stdout
    hookrun("upgrade", chart, "--server-side=true")
    assert api.get("ConfigMap", "settings")["data"] == {"key": "3"}


def test_force_conflicts_is_accepted_on_a_client_side_release(hookrun, helm3, api, make_chart):
    helm3("install", "app", make_chart(config_map("settings", key="1")))
    hookrun("upgrade", make_chart(config_map("settings", key="2")), "--force-conflicts")
    hookrun("rollback", "app", "--force-conflicts")
    assert managers_of(api, "ConfigMap", "settings") == ["Update"]


@each_method
@pytest.mark.parametrize("mend", ["upgrade", "rollback"])
def test_what_failed_revisions_wrote_is_removed(hookrun, api, make_chart, method, mend):
    def objects(*variables, size=1, **more):
        return [web(container={"env": env("GOOD=1", *variables)}), secret("login", good="1", **more),
                config_map("settings", good="1", **more),
                resource(f"{group}/v1", "Widget", "own", spec={"size": size, **more})]

    group = f"{api.namespace}.example.com"
    definition = api.create(crd("Widget", group))["metadata"]["name"]
    eventually(lambda: has_condition(api.get("CustomResourceDefinition", definition), "Established"))
    hookrun("install", make_chart(*objects()), method)
    hookrun.fails("upgrade", make_chart(*objects("BAD=1", size=2, bad="1"), failing()))
    hookrun.fails("upgrade", make_chart(*objects("BAD=2", "WORSE=1", size=2, worse="1"), failing()))
    api.patch("ConfigMap", "settings", {"data": {"theirs": "z"}})
    hookrun(*(["upgrade", make_chart(*objects())] if mend == "upgrade" else ["rollback", "app", 1]))
    assert container_of(api.get("Deployment", "web"))["env"] == env("GOOD=1")
    assert values_of(api, "login") == {"good": "1"}
    assert api.get("ConfigMap", "settings")["data"] == {"good": "1", "theirs": "z"}
    assert api.get(f"Widget.{group}", "own")["spec"] == {"size": 1}
    api.delete("CustomResourceDefinition", definition)


def test_what_a_failed_revision_could_not_write_stays(hookrun, api, make_chart):
    def chart(**spec):
        return make_chart(web("db", make=stateful_set, **spec))

    hookrun("install", chart(), "--server-side=false")
    api.patch("StatefulSet", "db", {"spec": {"minReadySeconds": 5}})
    hookrun.fails("upgrade", chart(podManagementPolicy="Parallel", minReadySeconds=9), "--skip-preflight")
    hookrun("upgrade", chart())
    assert api.get("StatefulSet", "db")["spec"]["minReadySeconds"] == 5
