"""hookrun plan."""
import base64
import json

import pytest

from support.api import allow
from support.charts import (annotate, config_map, crd, deployment, hook, hook_job, hook_pod, pod, resource, secret,
                            service)


def steps(plan):
    return {f"{step['kind']}/{step['name']}": step for phase in plan["phases"] for step in phase["steps"]}


def actions(plan):
    return {label: step["action"] for label, step in steps(plan).items()}


def changed_lines(step):
    return [line for line in step["diff"].splitlines() if line[0] in "+-"]


def assert_only_read(proxy):
    assert [request for request in proxy.requests if request.is_write] == []


@pytest.mark.parametrize("installer", ["hookrun", "helm3"])
def test_a_plan_foretells_the_upgrade_and_writes_nothing(request, hookrun, make_chart, api, proxy, installer):
    kept = annotate(config_map("kept"), {"helm.sh/resource-policy": "keep"})
    stable = [service("web"), config_map("drifted", a="1")]
    old = make_chart(*stable, deployment("web", 0), config_map("dropped", a="1"), config_map("gone"), kept)
    request.getfixturevalue(installer)("install", "app", old)
    assert hookrun("plan", old, "--exit-code").stdout.endswith(
        "No changes: 0 to create, 0 to update, 0 to delete, 6 unchanged; 0 hooks to run.\n")

    api.patch("ConfigMap", "drifted", {"data": {"a": None}})
    api.delete("ConfigMap", "gone")
    new = make_chart(*stable, deployment("web", 0, image="busybox:2"), config_map("added", b="2"),
                     hook_pod("late", "pre-upgrade", 5, "hook-succeeded"), hook_pod("soon", "pre-upgrade", -1),
                     hook(config_map("after"), "post-upgrade"), hook_job("never", "pre-install"))
    arguments = ("plan", "app", new, "--wait", "--history-max", "1", "--kubeconfig", proxy.kubeconfig)
    plan = hookrun(*arguments, "-o", "json").json()
    assert (plan["operation"], plan["revision"], plan["changes"]) == ("upgrade", 2, True)
    assert [(phase["name"], [(step["action"], step["name"]) for step in phase["steps"]])
            for phase in plan["phases"] if phase["name"] != "wait"] == [
        ("pre-upgrade", [("run", "soon"), ("run", "late")]),
        ("apply", [("update", "drifted"), ("create", "added"), ("unchanged", "web"), ("update", "web")]),
        ("prune", [("delete", "dropped"), ("keep", "kept")]),
        ("post-upgrade", [("run", "after")])]
    assert changed_lines(plan["phases"][1]["steps"][3]) == ["-      - image: busybox:latest",
                                                            "+      - image: busybox:2"]

    text = hookrun(*arguments, "--exit-code", status=2).stdout
    assert "run    Pod/late  (weight 5; delete policy hook-succeeded)\n" in text
    assert "3. prune\n" in text and "4. wait\n   4 objects to become ready\n" in text
    assert text.endswith("Plan: 1 to create, 2 to update, 1 to delete, 1 to keep, 1 unchanged; 3 hooks to run.\n")
    assert not any(noise in text for noise in ("managedFields", "resourceVersion", "uid:", "status:", "\x1b"))
    assert "\x1b[32m+      - image: busybox:2\x1b[0m\n" in hookrun(*arguments, "--color", "always").stdout
    assert_only_read(proxy)
    assert any(request.method == "PATCH" for request in proxy.requests)

    hookrun("upgrade", "app", new)
    hookrun("plan", "app", new, "--exit-code")


def test_secret_values_are_hidden_everywhere(hookrun, make_chart, api):
    def version(password):
        return [secret("login", password=password, user="same-user-name", pin=password[:3]),
                config_map("url", url=f"db://u:{password}@host", encoded=base64.b64encode(password.encode()).decode())]

    hookrun("install", "app", make_chart(*version("old-password"), secret("pruned", token="pruned-token")))
    api.patch("Secret", "pruned", {"stringData": {"added": "added-by-hand"}, "metadata": {"annotations": {
        "kubectl.kubernetes.io/last-applied-configuration": '{"stringData":{"token":"forgotten-token"}}'}}})
    fresh = resource("v1", "Secret", "fresh", data={"key": base64.b64encode(b"fresh\nsecond-line").decode()})
    invalid = config_map("invalid", text="second-line hook-secret \x1b[2J \u202e")
    invalid["metadata"]["labels"] = {"copy": "new-password!"}
    chart = make_chart(*version("new-password"), fresh, invalid, hook(secret("early", k="hook-secret"), "pre-upgrade"))

    results = [hookrun("plan", chart, *flags, status=1) for flags in ([], ["-o", "json", "--debug", "--hide-secret"])]
    shown = "".join(result.stdout + result.stderr for result in results)
    for value in ("old-password", "new-password", "same-user-name", "pruned-token", "added-by-hand", "forgotten-token",
                  "second-line", "hook-secret"):
        assert value not in shown and base64.b64encode(value.encode()).decode() not in shown
    assert "\x1b" not in results[0].stdout and "\u202e" not in results[0].stdout
    assert 'Invalid value: "***!"' in results[0].stderr

    found = steps(results[1].json())
    assert changed_lines(found["Secret/login"]) == ["-  password: '*** (before)'", "-  pin: '*** (before)'",
                                                    "+  password: '*** (after)'", "+  pin: '*** (after)'"]
    assert "+  url: db://u:***@host (after)" in changed_lines(found["ConfigMap/url"])
    assert "-  added: '***'" in changed_lines(found["Secret/pruned"])


def test_what_the_plan_itself_creates_is_not_missed(hookrun, make_chart, api, proxy):
    group, other = f"{api.namespace}.example.com", f"{api.namespace}-other"
    elsewhere = config_map("elsewhere")
    elsewhere["metadata"]["namespace"] = other
    chart = make_chart(resource("v1", "Namespace", other), elsewhere, resource(f"{group}/v1", "Widget", "w"),
                       hook(resource("v1", "ServiceAccount", "runner")), config_map("checked"),
                       pod("worker", spec={"serviceAccountName": "runner"}),
                       files={"crds/w.yaml": crd("Widget", group)})
    arguments = ("plan", chart, "--kubeconfig", proxy.kubeconfig)
    plan = hookrun(*arguments, "-o", "json", "--exit-code", status=2).json()
    assert [phase["name"] for phase in plan["phases"]] == ["crds", "pre-install", "apply"]
    assert {label: step["note"] for label, step in steps(plan).items() if "note" in step} == {
        "ConfigMap/elsewhere": f"not checked: Namespace/{other} is not applied yet",
        "Pod/worker": "not checked: ServiceAccount/runner is not applied yet",
        "Widget/w": "not checked: its CRD is not applied yet"}
    assert "+kind: Widget" in changed_lines(steps(plan)["Widget/w"])

    missing = f"{api.namespace}-missing"
    assert f"create Namespace/{missing}" in hookrun(*arguments, "-n", missing, "--create-namespace").stdout
    assert "would fail; create it, or add --create-namespace" in hookrun(*arguments, "-n", missing).stderr
    assert_only_read(proxy)


def test_a_field_that_the_same_upgrade_defines_is_not_refused(hookrun, make_chart, api):
    group = f"{api.namespace}.example.com"

    def version(**fields):
        definition = crd("Widget", group)
        definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = {
            "type": "object", "properties": {name: {"type": "integer"} for name in fields}}
        return make_chart(definition, resource(f"{group}/v1", "Widget", "w", **fields))

    hookrun("install", version(size=1))
    widget = steps(hookrun("plan", version(size=1, weight=2), "-o", "json").json())["Widget/w"]
    assert changed_lines(widget) == ["+weight: 2"] and "not checked" in widget["note"]
    hookrun("uninstall", "app")


def test_refusals_are_reported_with_the_rest_of_the_plan(hookrun, make_chart, api, limited_kubeconfig):
    hookrun("install", make_chart(config_map("shared", a="1"), deployment("web", 0)))
    api.patch("ConfigMap", "shared", {"data": {"a": "theirs"}})
    chart = make_chart(config_map("shared", a="2"), deployment("web", "many"), config_map("fine"),
                       pod("orphan", spec={"serviceAccountName": "nobody"}))
    result = hookrun("plan", chart, "--exit-code", "-o", "json", status=1)
    assert [label for label, step in steps(result.json()).items() if "error" in step] == [
        "ConfigMap/shared", "Pod/orphan", "Deployment/web"]
    assert "the upgrade would fail" in result.stderr and "--force-conflicts" in result.stderr
    assert actions(result.json())["ConfigMap/fine"] == "create"

    chart = make_chart(config_map("shared", a="2"))
    assert "-  a: theirs\n+  a: \"2\"\n" in hookrun("plan", chart, "--force-conflicts").stdout
    reader = hookrun("plan", chart, "--kubeconfig", limited_kubeconfig(allow(verbs="get list")), status=1)
    assert "update ConfigMap/shared  (refused)" in reader.stdout and "cannot patch" in reader.stderr


def test_an_install_is_a_change_even_without_objects(hookrun, make_chart, api):
    generated = hook_job("x")
    generated["metadata"]["generateName"] = generated["metadata"].pop("name") + "-"
    plan = hookrun("plan", make_chart(generated), "--exit-code", "-o", "yaml", status=2).documents()[0]
    assert plan["operation"] == "install" and actions(plan) == {"Job/x-*": "run"}
    assert "create ConfigMap/piped" in hookrun("plan", "app", "-", input=json.dumps(config_map("piped"))).stdout
