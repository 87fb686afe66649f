"""hookrun drift."""
import re

import pytest

from support import eventually
from support.admission import change, inject
from support.api import allow, has_condition
from support.charts import claim, config_map, crd, deployment, hook_pod, job, resource, secret, service, stateful_set

each_method = pytest.mark.parametrize("method", ["--server-side=true", "--server-side=false"])
MAIN = "spec.template.spec.containers[name=main]"


def web(name="web", replicas=0, **container):
    item = deployment(name, replicas=replicas, spec={"hostNetwork": False, "nodeSelector": {"no": "where"},
                                                     "tolerations": [{"key": "a", "operator": "Exists"}]})
    item["spec"]["template"]["spec"]["containers"][0].update({
        "env": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}, {"name": "EMPTY", "value": ""}],
        "ports": [{"containerPort": 53}, {"containerPort": 53, "protocol": "UDP"}], "args": ["a", "b"],
        "resources": {"limits": {"cpu": 0.5, "memory": "1024Mi"}}, "securityContext": None, **container})
    return item


def found(hookrun, *flags):
    """{"Kind/name": its state, or {path: (change, manager)}}"""
    result = hookrun("drift", "app", "-o", "json", "--exit-code", *flags, status=None)
    report = result.json()
    assert (result.returncode, report["drift"]) == ((2, True) if report["objects"] else (0, False))
    return {f"{item['kind']}/{item['name']}":
            {field["path"]: (field["change"], field.get("manager")) for field in item["fields"]} or item["state"]
            for item in report["objects"]}


def edit(api, kind, name, *operations, manager="alice"):
    api.request("PATCH", f"{api.path(kind, name)}?fieldManager={manager}",
                [dict(zip(("op", "path", "value"), operation)) for operation in operations],
                "application/json-patch+json")


@each_method
def test_what_the_cluster_does_by_itself_is_no_drift(hookrun, api, make_chart, program, method):
    database, address, twice = stateful_set("db", replicas=0), service("web", "LoadBalancer"), web("twice")
    database["spec"]["volumeClaimTemplates"] = [claim("data")]
    address["spec"].update(clusterIP="", ports=[{"port": 80, "nodePort": None}])
    twice["spec"]["template"]["spec"]["containers"][0]["env"].append({"name": "A", "value": "3"})
    scaler = resource("autoscaling/v2", "HorizontalPodAutoscaler", "web", spec={
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
        "minReplicas": 2, "maxReplicas": 3})
    misspelt = web("misspelt", **({"imagePullPolcy": "Never"} if "false" in method else {}))
    hookrun("install", make_chart(web(replicas=1), twice, misspelt, database, address, claim("data"), web("restarted"),
                                  secret("login", password="hunter2", empty=""), job("once", ttl=0)), method)
    api.create(scaler)
    eventually(lambda: api.get("Deployment", "web")["spec"]["replicas"] == 2 and not api.get("Job", "once"))
    program("kubectl")("-n", api.namespace, "rollout", "restart", "deployment/restarted")
    edit(api, "Secret", "login", ("add", "/data/token", "YQ=="), manager="token-controller")
    assert found(hookrun) == {}
    assert hookrun("drift", "app").stdout == "No drift in 9 objects of app, revision 1.\n"


@each_method
def test_what_people_did_is_named(hookrun, api, make_chart, program, method):
    def kubectl(*words):
        program("kubectl")("-n", api.namespace, *words)

    role = resource("rbac.authorization.k8s.io/v1", "Role", "reader", rules=[allow("pods", "get", "")])
    held = config_map("held")
    held["metadata"]["finalizers"] = ["example.com/hold"]
    hookrun("install", make_chart(web(), config_map("settings", same="1", version="1.0", gone="x"), config_map("lost"),
                                  role, held, service("web")), method)
    kubectl("set", "env", "deployment/web", "DEBUG=1", "A=9", "B-")
    kubectl("scale", "deployment/web", "--replicas=1")
    kubectl("label", "service/web", "example.com/team=blue")
    pod = "/spec/template/spec"
    edit(api, "Deployment", "web", ("replace", f"{pod}/containers/0/args/1", "c"),
         ("add", f"{pod}/tolerations/-", {"key": "b", "operator": "Exists"}),
         ("add", f"{pod}/nodeSelector/disk", "ssd"),
         ("remove", f"{pod}/containers/0/ports/1"), ("replace", f"{pod}/containers/0/resources/limits/cpu", "2"),
         ("add", f"{pod}/containers/-", {"name": "debug", "image": "x"}), ("add", f"{pod}/hostNetwork", True))
    edit(api, "ConfigMap", "settings", ("replace", "/data/version", "1"), ("remove", "/data/gone"))
    edit(api, "Role", "reader", ("add", "/rules/0/resourceNames", ["x"]), manager="bob")
    api.delete("ConfigMap", "lost")
    api.delete("ConfigMap", "held")

    assert found(hookrun) == {
        "ConfigMap/lost": "missing", "ConfigMap/held": "terminating",
        "ConfigMap/settings": {"data.version": ("changed", "alice"), "data.gone": ("removed", None)},
        "Role/reader": {"rules[0].resourceNames": ("added", "bob")},
        "Service/web": {'metadata.labels["example.com/team"]': ("added", "kubectl-label")},
        "Deployment/web": {
            "spec.replicas": ("changed", "kubectl"),
            f"{MAIN}.env[name=A].value": ("changed", "kubectl-set"),
            f"{MAIN}.env[name=B]": ("removed", None),
            f"{MAIN}.env[name=DEBUG]": ("added", "kubectl-set"),
            f"{MAIN}.args[1]": ("changed", "alice"),
            f"{MAIN}.ports[containerPort=53,protocol=UDP]": ("removed", None),
            f"{MAIN}.resources.limits.cpu": ("changed", "alice"),
            "spec.template.spec.containers[name=debug]": ("added", "alice"),
            "spec.template.spec.hostNetwork": ("changed", "alice"),
            "spec.template.spec.nodeSelector.disk": ("added", "alice"),
            "spec.template.spec.tolerations": ("changed", "alice")}}
    assert "Role/reader" not in found(hookrun, "--ignore-manager", "carol,bob")
    page = hookrun("drift", "app").stdout
    assert re.search(r'\n  data.version changed by alice at 20\S+Z\n    - "1.0"\n    \+ "1"\n', page)
    assert "ConfigMap/lost is missing\n" in page and page.endswith("Drift in 6 of 6 objects of app, revision 1.\n")
    api.patch("ConfigMap", "held", {"metadata": {"finalizers": None}})


@each_method
def test_values_stay_secret_and_harmless(hookrun, api, make_chart, method):
    hookrun("install", make_chart(secret("login", password="old-password", pin="4711", url="db://u:in-the-url@h"),
                                  config_map("settings", file="a\nold-password\nb\n")), method)
    api.patch("Secret", "login", {"stringData": {"password": "new-password", "extra": "9z9"}, "data": {"pin": None}})
    api.patch("ConfigMap", "settings", {"data": {"file": "a\nnew-password\n\x1b[2J\n", "copy": "in-the-url"}})
    assert {path: change for path, (change, _) in found(hookrun)["Secret/login"].items()} == {
        "data.password": "changed", "data.extra": "added", "data.pin": "removed"}
    for form in ("table", "json"):
        output = hookrun("drift", "app", "-o", form).stdout
        assert not any(word in output for word in ("-password", "cGFzc3dvcm", "NDcxMQ", "OXo5", "in-the-url", "\x1b"))
    assert "\n    -b\n" in hookrun("drift", "app").stdout


@each_method
@pytest.mark.parametrize("operations", ["CREATE", "CREATE UPDATE"])
def test_what_a_webhook_did_is_neither_drift_nor_a_change(hookrun, api, admission, make_chart, method, operations):
    def mirror(request):
        pod = request["object"]["spec"]["template"]["spec"]
        return change([{"op": "add", "path": "/spec/template/spec/containers", "value": [
            {**each, "image": "mirror/" + each["image"].removeprefix("mirror/")} for each in pod["containers"]]}])

    admission.webhook(inject, "deployments configmaps secrets", operations, mutating=True)
    if "UPDATE" in operations:
        admission.webhook(mirror, "deployments", operations, mutating=True)
    chart = make_chart(web(), config_map("settings", key="1"), secret("login", password="hunter2"))
    hookrun("install", chart, method)
    installed = api.get("Deployment", "web")["spec"]
    assert [each["name"] for each in installed["template"]["spec"]["containers"]] == ["sidecar", "main"]
    assert found(hookrun) == {}
    hookrun("plan", chart, "--exit-code")
    hookrun("upgrade", chart)
    assert api.get("Deployment", "web")["spec"] == installed and found(hookrun) == {}

    edit(api, "Deployment", "web", ("add", "/spec/template/spec/containers/0/args", ["debug"]))
    assert found(hookrun) == {
        "Deployment/web": {"spec.template.spec.containers[name=sidecar].args": ("added", "alice")}}


def test_custom_resources(hookrun, api, make_chart):
    group = f"{api.namespace}.example.com"
    definition = api.create(crd("Widget", group))["metadata"]["name"]
    eventually(lambda: has_condition(api.get("CustomResourceDefinition", definition), "Established"))
    hookrun("install", make_chart(resource(f"{group}/v1", "Widget", "own", spec={"size": 1, "parts": [{"a": 1}]})))
    api.patch(f"Widget.{group}", "own", {"status": {"ready": True}}, "status")
    assert found(hookrun) == {}
    edit(api, f"Widget.{group}", "own", ("replace", "/spec/parts/0/a", 2), manager="widget-operator")
    assert found(hookrun) == {"Widget/own": {"spec.parts[0].a": ("changed", "widget-operator")}}
    api.delete("CustomResourceDefinition", definition)
    eventually(lambda: not api.get("CustomResourceDefinition", definition))
    assert found(hookrun) == {"Widget/own": "missing"}


@each_method
def test_what_a_failed_revision_wrote_is_drift(hookrun, namespace, make_chart, method):
    def fail(event):
        hookrun.fails("upgrade", make_chart(config_map("settings", key="2", bad="x"), web(image="other"),
                                            hook_pod("check", event, exit_code=1)))

    hookrun("install", make_chart(config_map("settings", key="1"), web()), method)
    fail("pre-upgrade")
    assert found(hookrun) == {}
    assert "revision 2 is failed; comparing with revision 1" in hookrun("drift", "app").stderr
    fail("post-upgrade")
    assert found(hookrun) == {"ConfigMap/settings": {"data.key": ("changed", "helm"), "data.bad": ("added", "helm")},
                              "Deployment/web": {f"{MAIN}.image": ("changed", "helm")}}


def test_adoption_is_drift_only_for_the_release_that_lost_the_object(hookrun, api, make_chart):
    api.create(web(resources={}))
    hookrun("install", "app", make_chart(web(resources={})), "--take-ownership")
    assert found(hookrun) == {}
    hookrun("install", "other", make_chart(web(resources={})), "--take-ownership")
    assert found(hookrun) == {
        "Deployment/web": {'metadata.annotations["meta.helm.sh/release-name"]': ("changed", "helm")}}


def test_it_needs_only_to_read(hookrun, make_chart, limited_kubeconfig):
    assert "release: not found" in hookrun.fails("drift", "app")
    hookrun("install", make_chart(config_map("settings", key="1")))
    records = allow("secrets", "get list")
    hookrun("drift", "app", "--exit-code", "--kubeconfig", limited_kubeconfig(records, allow("configmaps", "get")))
    assert 'ConfigMap "settings"' in hookrun.fails("drift", "app", "--kubeconfig", limited_kubeconfig(records))
    hookrun("uninstall", "app", "--keep-history")
    assert "is uninstalled" in hookrun.fails("drift", "app")
