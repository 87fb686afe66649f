"""What an upgrade does to live objects, by each apply method, next to what Helm does to the same objects."""
import pytest

from support import eventually
from support.api import has_condition
from support.charts import config_map, crd, deployment, resource, secret
from support.proxy import first, forward

STRATEGIC = "application/strategic-merge-patch+json"


def env(**variables):
    return [{"name": name, "value": value} for name, value in variables.items()]


def objects(prefix, revision):
    """Two revisions that differ in every way that has a patch strategy. No pod is ever made."""
    def pick(*choices):
        return choices[revision]

    web = deployment(f"{prefix}-web", replicas=0)
    web["metadata"].update(labels=pick({"old": "x"}, {"new": "x"}),
                           finalizers=pick(["example.com/a", "example.com/b"], ["example.com/c", "example.com/a"]))
    web["spec"].update(selector={"matchLabels": {"app": "web"}},
                       strategy=pick({"type": "RollingUpdate"}, {"type": "Recreate"}))
    web["spec"]["template"] = {"metadata": {"labels": {"app": "web"}}, "spec": {
        "containers": [
            {"name": "main", "image": pick("a:1", "a:2"), "args": pick(["a", "b"], ["b"]),
             "env": pick(env(A="1", B="2", C="3"), env(C="3", D="4", A="5")),
             "ports": pick([{"containerPort": 80, "name": "http"}], [{"containerPort": 81}, {"containerPort": 80}])},
            *pick([{"name": "dropped", "image": "b"}], [])],
        "volumes": [{"name": "data", **pick({}, {"configMap": {"name": "x"}})}],
        "tolerations": [{"key": "same", "operator": "Exists"}]}}
    return [
        web,
        config_map(f"{prefix}-settings", kept="1", **pick({"dropped": "2"}, {"added": "3"})),
        resource("v1", "Service", f"{prefix}-front", spec={
            "clusterIP": "None", "ports": pick([{"name": "a", "port": 1}], [{"name": "b", "port": 2}])}),
        resource("policy/v1", "PodDisruptionBudget", f"{prefix}-budget", spec={
            "minAvailable": 0, "selector": {"matchLabels": pick({"a": "1"}, {"b": "2"})}})]


def meddle(api, prefix):
    """Drift in fields of the chart's, and additions of another's."""
    api.request("PATCH", api.path("Deployment", f"{prefix}-web"), {
        "metadata": {"labels": {"theirs": "z"}, "finalizers": ["example.com/theirs"]},
        "spec": {"template": {"spec": {
            "containers": [{"name": "sidecar", "image": "s"}, {"name": "main", "env": env(THEIRS="9", C="drifted")}],
            "tolerations": [{"key": "drifted", "operator": "Exists"}]}}}}, STRATEGIC)
    api.patch("ConfigMap", f"{prefix}-settings", {"data": {"kept": "drifted", "theirs": "z"}})


def snapshot(api, prefix):
    live = [api.get(item["kind"], item["metadata"]["name"]) for item in objects(prefix, 0)]
    return [(item.get("spec"), item.get("data"), item["metadata"]["labels"], item["metadata"].get("finalizers"))
            for item in live]


def helms_fields(api, kind, name):
    return [(entry["operation"], entry["fieldsV1"]) for entry in api.get(kind, name)["metadata"]["managedFields"]
            if entry["manager"] == "helm"]


def writes_to_objects(proxy):
    return [request.path.rpartition("/")[2] for request in proxy.requests
            if request.is_write and "/secrets" not in request.path and "/leases" not in request.path]


@pytest.fixture
def both(hookrun, helm3, api, make_chart):
    """both(reference, *flags) upgrades two releases that Helm 3 installed: "ours" with hookrun and "theirs"."""
    def upgrade(reference, *flags, drift=True):
        for prefix, program in (("ours", hookrun), ("theirs", reference)):
            helm3("install", prefix, make_chart(*objects(prefix, 0)))
            if drift:
                meddle(api, prefix)
            program("upgrade", prefix, make_chart(*objects(prefix, 1)), *flags)
        assert snapshot(api, "ours") == snapshot(api, "theirs")

    yield upgrade
    for name in api.names("Deployment"):
        api.patch("Deployment", name, {"metadata": {"finalizers": None}})


def test_client_side_patch_matches_helm_3(both, helm3, api):
    both(helm3)
    assert api.get("ConfigMap", "ours-settings")["data"] == {"kept": "1", "added": "3", "theirs": "z"}


def test_replace_matches_helm_3(both, helm3, api):
    both(helm3, "--force")
    assert api.get("ConfigMap", "ours-settings")["data"] == {"kept": "1", "added": "3"}


def test_migration_to_server_side_matches_helm(hookrun, helm, helm3, api, make_chart):
    for name, program in (("ours", hookrun), ("theirs", helm)):
        helm3("install", name, make_chart(config_map(name, kept="1", dropped="2")))
        api.patch("ConfigMap", name, {"data": {"theirs": "z"}})
        program("upgrade", name, make_chart(config_map(name, kept="2")), "--server-side=true")
        assert api.get("ConfigMap", name)["data"] == {"kept": "2", "theirs": "z"}
    assert helms_fields(api, "ConfigMap", "ours") == helms_fields(api, "ConfigMap", "theirs")


@pytest.mark.parametrize("flag", ["--server-side=true", "--force-replace", "--server-side=false"])
@pytest.mark.parametrize("rival", ["changes", "deletes"])
def test_object_that_changes_between_read_and_write(hookrun, api, proxy, make_chart, flag, rival):
    def interfere(exchange):
        if rival == "changes":
            api.patch("ConfigMap", "settings", {"metadata": {"labels": {"theirs": "z"}}})
        else:
            api.delete("ConfigMap", "settings")
        forward()(exchange)

    hookrun("install", make_chart(config_map("settings", dropped="1")), "--server-side=false")
    proxy.rule = first(1, lambda request: request.is_write and "/configmaps/" in request.path, interfere)
    hookrun("upgrade", make_chart(config_map("settings", added="2")), flag, "--kubeconfig", proxy.kubeconfig)
    assert api.get("ConfigMap", "settings")["data"] == {"added": "2"}


def test_ports_with_one_number_are_told_apart(hookrun, api, make_chart):
    def chart(*protocols, target=53):
        ports = [{"name": each.lower(), "port": 53, "protocol": each, "targetPort": target if each == "UDP" else 53}
                 for each in protocols]
        return make_chart(resource("v1", "Service", "dns", spec={"clusterIP": "None", "ports": ports}))

    def ports():
        return [(port["protocol"], port["targetPort"]) for port in api.get("Service", "dns")["spec"]["ports"]]

    hookrun("install", chart("TCP"), "--server-side=false")
    hookrun("upgrade", chart("TCP", "UDP"))
    hookrun("upgrade", chart("TCP", "UDP", target=5353))
    assert ports() == [("TCP", 53), ("UDP", 5353)]
    hookrun("upgrade", chart("UDP"))
    assert ports() == [("UDP", 53)]


def test_custom_resources_keep_drift_unless_adopted(hookrun, api, make_chart):
    group = f"{api.namespace}.example.com"
    definition = api.create(crd("Widget", group))["metadata"]["name"]
    eventually(lambda: has_condition(api.get("CustomResourceDefinition", definition), "Established"))

    def widget(name, **spec):
        return resource(f"{group}/v1", "Widget", name, spec=spec)

    api.create(widget("adopted", size=9, theirs=1))
    hookrun("install", make_chart(widget("own", size=1, colour="red", dropped=1)), "--server-side=false")
    api.patch(f"Widget.{group}", "own", {"spec": {"size": 9}})
    hookrun("upgrade", make_chart(widget("own", size=1, colour="blue"), widget("adopted", size=1)), "--take-ownership")
    assert api.get(f"Widget.{group}", "own")["spec"] == {"size": 9, "colour": "blue"}
    adopted = api.get(f"Widget.{group}", "adopted")
    assert adopted["spec"] == {"size": 1, "theirs": 1}
    assert adopted["metadata"]["annotations"]["meta.helm.sh/release-name"] == "app"
    api.delete("CustomResourceDefinition", definition)


@pytest.mark.parametrize("method", ["--server-side=true", "--server-side=false"])
def test_only_what_differs_is_sent(hookrun, api, proxy, make_chart, method):
    def chart(value):
        return make_chart(deployment("web", replicas=0), config_map("changed", key=value),
                          *(config_map(f"many-{index}", key="1", other="2") for index in range(30)))

    hookrun("install", chart("old"), method)
    api.patch("ConfigMap", "many-1", {"data": {"key": None}})
    api.patch("ConfigMap", "many-2", {"data": {"theirs": "z"}})
    api.delete("ConfigMap", "many-3")
    hookrun("upgrade", chart("new"), "--kubeconfig", proxy.kubeconfig)
    assert len(writes_to_objects(proxy)) == 3
    assert [api.get("ConfigMap", name)["data"]["key"] for name in ("changed", "many-1", "many-3")] == ["new", "1", "1"]
    assert len([request for request in proxy.requests if "/configmaps" in request.path]) < 10
    assert not any(request.path == "/openapi/v3/api/v1" for request in proxy.requests)


def test_drift_by_another_manager_conflicts_until_forced(hookrun, api, make_chart):
    chart = make_chart(config_map("settings", key="1"))
    hookrun("install", chart)
    api.patch("ConfigMap", "settings", {"data": {"key": "drifted"}})
    assert "--force-conflicts" in hookrun.fails("upgrade", chart)
    hookrun("upgrade", chart, "--force-conflicts")
    assert api.get("ConfigMap", "settings")["data"] == {"key": "1"}


def test_lost_ownership_is_taken_back(hookrun, api, make_chart):
    chart = make_chart(config_map("settings", key="1"))
    hookrun("install", chart)
    owned = helms_fields(api, "ConfigMap", "settings")
    for value in ("drifted", "1"):
        api.patch("ConfigMap", "settings", {"data": {"key": value}})
    hookrun("upgrade", chart)
    assert helms_fields(api, "ConfigMap", "settings") == owned


@pytest.mark.parametrize("method", ["--server-side=true", "--server-side=false"])
@pytest.mark.parametrize("mistake", [{"stringData": {"password": "new-password", "pin": 73914}},
                                     {"data": {"pin": "73914!"}}, {"stringData": {"pin": "73914"}, "tpye": "x"}],
                         ids=["number", "not base64", "unknown field"])
def test_errors_quote_no_secret(hookrun, make_chart, namespace, method, mistake):
    hookrun("install", make_chart(secret("login", password="old-password")), method)
    result = hookrun("upgrade", make_chart(resource("v1", "Secret", "login", **mistake)), status=None)
    values = ("73914", "NzM5MTQ", "-password", "b2xkLXBhc3N3b3Jk", "bmV3LXBhc3N3b3Jk")
    assert not any(value in result.stderr for value in values)
    assert (result.returncode == 1 or "tpye" in result.stderr) and "(tried " not in result.stderr
