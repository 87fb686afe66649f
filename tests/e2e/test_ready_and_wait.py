"""The commands ready and wait."""
import json
import signal

import pytest
import yaml

from support import eventually
from support.api import allow, has_condition
from support.charts import annotate, claim, config_map, crd, deployment, job, pod, resource, service, to_bytes
from support.events import read_events, select


@pytest.fixture
def manifest(tmp_path):
    def write(*objects):
        (tmp_path / "objects.yaml").write_bytes(to_bytes(list(objects)))
        return "objects.yaml"

    return write


def statuses(result):
    return {row["name"]: row["status"] for row in result.json()}


def failed_pod(name, **metadata):
    container = {"name": "main", "state": {"terminated": {"exitCode": 7, "reason": "Error"}}}
    return resource("v1", "Pod", name, metadata={"name": name, **metadata},
                    status={"phase": "Failed", "containerStatuses": [container]})


def test_ready_judges_files_without_a_cluster(hookrun, manifest):
    result = hookrun("ready", "-f", manifest(config_map("a"), failed_pod("b", namespace="x")), "-o", "json", status=1)
    first, second = result.json()
    assert list(first) == ["apiVersion", "kind", "namespace", "name", "status", "reason", "message", "rule", "field",
                           "certain"]
    assert first["status"] == "Current"
    assert (second["apiVersion"], second["kind"], second["namespace"], second["status"]) == ("v1", "Pod", "x", "Failed")
    assert result.stderr == ""

    lines = hookrun("ready", "-f", "objects.yaml", status=1).stdout.splitlines()
    assert lines[0].split() == ["NAMESPACE", "OBJECT", "STATUS", "REASON", "MESSAGE"]
    assert lines[2].split()[:3] == ["x", "Pod/b", "Failed"]
    assert not any(line.endswith(" ") for line in lines)


@pytest.mark.parametrize("text", ["", "# nothing\n---\n", '{"apiVersion": "v1", "kind": "List", "items": []}'])
def test_an_empty_set_is_current(hookrun, text):
    assert hookrun("ready", "-f", "-", "-o", "json", input=text).json() == []
    hookrun("wait", "-f", "-", input=text)


def test_other_objects_in_a_list_explain_a_verdict(hookrun):
    owner = {**job("migrate"), "status": {"startTime": "2026-01-01T00:00:00Z", "failed": 1}}
    its_pod = failed_pod("migrate-1", ownerReferences=[{"kind": "Job", "name": "migrate"}])
    listing = json.dumps({"apiVersion": "v1", "kind": "List", "items": [owner, its_pod]})
    rows = hookrun("ready", "-f", "-", "-o", "json", input=listing, status=1).json()
    assert [row["name"] for row in rows] == ["migrate", "migrate-1"]
    assert "migrate-1" in rows[0]["message"] and "7" in rows[0]["message"]


def test_causes_are_followed_through_owners_and_events(hookrun, manifest):
    def owned(item, kind, name):
        item["metadata"]["ownerReferences"] = [{"kind": kind, "name": name}]
        return item

    path = manifest(
        {**deployment("web"), "status": {"replicas": 1, "updatedReplicas": 1}},
        owned(resource("apps/v1", "ReplicaSet", "web-1"), "Deployment", "web"),
        owned(pod("web-1-a"), "ReplicaSet", "web-1"), owned(config_map("loop"), "ConfigMap", "loop"),
        resource("v1", "Event", "e", type="Warning", reason="FailedMount", message="no such volume",
                 involvedObject={"kind": "Pod", "name": "web-1-a"}),
        resource("storage.k8s.io/v1", "StorageClass", "lazy", volumeBindingMode="WaitForFirstConsumer"),
        claim("idle", "lazy"), claim("used", "lazy"),
        pod("user", spec={"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "used"}}]}))
    result = hookrun("ready", "-f", path, "-o", "json", status=1)
    assert "no such volume" in result.json()[0]["message"]
    assert (statuses(result)["idle"], statuses(result)["used"]) == ("Current", "InProgress")


def test_ready_takes_objects_as_they_are_written(hookrun):
    nameless = {"apiVersion": "v1", "kind": "Pod", "metadata": {"labels": {"n": 1}}, "status": {"phase": "Succeeded"}}
    assert statuses(hookrun("ready", "-f", "-", "-o", "json", input=json.dumps(nameless))) == {"": "Current"}


def test_ready_reads_json_as_jq_prints_it(hookrun):
    text = json.dumps(config_map("a", mood="\N{ROCKET}")) + "\n" + json.dumps([config_map("b"), config_map("c")])
    assert list(statuses(hookrun("ready", "-f", "-", "-o", "json", input=text))) == ["a", "b", "c"]


def test_ready_reads_folders_and_utf16(hookrun, tmp_path):
    (tmp_path / "a.yml").write_text(yaml.safe_dump(config_map("a")), encoding="utf-16")
    (tmp_path / "b.json").write_text(json.dumps(config_map("b")))
    (tmp_path / "notes.txt").write_text("{")
    assert list(statuses(hookrun("ready", "-f", ".", "-o", "json"))) == ["a", "b"]


def test_ready_rules(hookrun, manifest, tmp_path):
    rule = {"apiVersion": "example.com/v1", "kind": "Widget", "current": "status.turns > 2"}
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump([rule]))
    path = manifest(*(resource("example.com/v1", "Widget", f"w{turns}", status={"turns": turns}) for turns in (2, 3)))
    result = hookrun("ready", "-f", path, "--ready-rules", "rules.yaml", "-o", "json", status=1)
    assert statuses(result) == {"w2": "InProgress", "w3": "Current"}
    assert {(row["rule"], row["field"]) for row in result.json()} == {("rules.yaml", "status.turns")}


def test_ready_says_what_decided(hookrun, manifest):
    path = manifest(resource("example.com/v1", "Widget", "w", status={"phase": "Pending"}))
    assert "phase is Pending [generic: status.phase, a guess]" in hookrun("ready", "-f", path, status=1).stdout
    [row] = hookrun("ready", "-f", path, "-o", "json", status=1).json()
    assert (row["rule"], row["field"], row["certain"]) == ("generic", "status.phase", False)


def test_a_guess_ends_no_wait(hookrun, api, manifest):
    group = f"{api.namespace}.example.com"
    hookrun("wait", "-f", manifest(api.create(crd("Gauge", group))))
    gauge = resource(f"{group}/v1", "Gauge", "g")
    api.create(gauge)
    wait = ("wait", "-f", manifest(gauge), "--stuck-timeout=10ms")

    api.patch(f"Gauge.{group}", "g", {"status": {"phase": "Failed"}}, "status")
    assert "has been stuck" in hookrun.fails(*wait)
    api.patch(f"Gauge.{group}", "g", {"status": {"phase": "Degraded"}}, "status")
    assert "because of --fail-fast" in hookrun.fails(*wait, "--fail-fast")
    complaint = hookrun.fails(*wait, "--timeout=1s")
    assert "timed out" in complaint and "this is a guess from status.phase" in complaint

    api.patch(f"Gauge.{group}", "g", {"metadata": {"annotations": yaml.safe_load(complaint.splitlines()[-1])}})
    hookrun(*wait)


@pytest.mark.parametrize("arguments, text, message", [
    (["ready"], "", "name a release or give -f FILE"),
    (["wait", "web", "-f", "-"], "", "not both"),
    (["ready", "-f", "missing.yaml"], "", "missing.yaml"),
    (["ready", "-f", "."], "", "holds no .yaml"),
    (["ready", "-f", "-"], "a: [", "standard input"),
    (["ready", "-f", "-"], "a: b", "no kind"),
    (["ready", "-f", "-", "--ready-rules", "missing.yaml"], "", "--ready-rules"),
    (["ready", "-f", "-"], to_bytes(annotate(config_map("a"), {"hookrun/ready-when": "1 +"})), "hookrun/ready-when"),
    (["wait", "-f", "-", "--for", "ever"], "", "--for"),
    (["wait", "-f", "-", "--timeout=-1s"], "", "negative"),
    (["wait", "-f", "-", "--events", "no/such/folder"], "", "--events"),
])
def test_bad_input(hookrun, arguments, text, message):
    result = hookrun(*arguments, input=text, status=1)
    assert message in result.stderr and result.stdout == ""


def test_ready_live_gives_causes(hookrun, api, manifest):
    objects = [config_map("settings"), deployment("web", waiting="ImagePullBackOff")]
    for item in objects:
        api.create(item)
    path = manifest(*objects, config_map("absent"), resource("nowhere.example.com/v1", "Thing", "odd"))

    def judged():
        result = hookrun("ready", "--live", "-f", path, "-o", "json", status=1)
        return "ImagePullBackOff" in result.stdout and result

    result = eventually(judged)
    assert statuses(result) == {"settings": "Current", "web": "InProgress", "absent": "NotFound", "odd": "Unknown"}
    assert result.json()[0]["namespace"] == api.namespace
    assert ["error" in row for row in result.json()] == [False, False, False, True]


def test_an_object_that_may_not_be_read_is_unknown(hookrun, api, manifest, limited_kubeconfig):
    path = manifest(api.create(service("front")), api.create(config_map("settings")))
    limited = ("--kubeconfig", limited_kubeconfig(allow("configmaps", "get")), "-f", path, "-o", "json")
    for command in (("ready", "--live"), ("wait",)):
        result = hookrun(*command, *limited, status=1)
        assert statuses(result) == {"front": "Unknown", "settings": "Current"}
        assert "forbidden" in result.json()[0]["error"]


def test_a_release_of_helms(hookrun, helm, api, make_chart):
    exempt = annotate(service("never", "LoadBalancer", ready_ms="never"), {"hookrun/wait": "false"})
    helm("install", "app", make_chart(deployment("web", start_ms=500), job("once"), exempt))
    assert hookrun("wait", "app").stdout == ""
    assert has_condition(api.get("Job", "once"), "Complete")
    result = hookrun("ready", "app", "-o", "json", status=1)
    assert statuses(result) == {"web": "Current", "once": "Current", "never": "InProgress"}
    assert "not found" in hookrun.fails("ready", "other")


def test_wait_for_what_does_not_exist_yet(hookrun, api, manifest, tmp_path):
    running = hookrun.start("wait", "-f", manifest(deployment("web"), api.create(config_map("a"))), "--events", "e")
    running.wait_for("Deployment/web: does not exist")
    api.create(deployment("web"))
    assert "Deployment/web ready after" in running.wait().stderr
    updates = select(read_events(tmp_path / "e"), "ResourceUpdate")
    assert updates[0]["status"] == "NotFound"
    assert [update["aggregateStatus"] for update in updates] == ["InProgress"] * (len(updates) - 1) + ["Current"]


@pytest.mark.parametrize("count, labels", [(1, {}), (6, {"batch": "one"}), (40, {})])
def test_wait_for_deletion(hookrun, api, manifest, count, labels):
    names = [f"held-{index}" for index in range(count)]
    held = [api.create(resource("v1", "ConfigMap", name, metadata={
        "name": name, "labels": labels, "finalizers": ["example.com/hold"]})) for name in names]
    path = manifest(*held, config_map("absent"), resource("nowhere.example.com/v1", "Thing", "odd"))
    running = hookrun.start("wait", "--for=delete", "-f", path)
    running.wait_for("ConfigMap/held-0: still exists")
    api.delete("ConfigMap", "held-0")
    running.wait_for("example.com/hold")
    for name in names:
        assert running.is_running()
        api.delete("ConfigMap", name)
        api.patch("ConfigMap", name, {"metadata": {"finalizers": None}})
    assert "ConfigMap/held-0 gone after" in running.wait().stderr


def test_an_object_that_falls_back_is_awaited_again(hookrun, api, manifest):
    def set_address(name, *addresses):
        ingress = [{"ip": address} for address in addresses]
        api.patch("Service", name, {"status": {"loadBalancer": {"ingress": ingress}}}, "status")

    path = manifest(*(api.create(service(name, "LoadBalancer", ready_ms="never")) for name in "ab"))
    running = hookrun.start("wait", "-f", path)
    running.wait_for("Service/b")
    set_address("a", "127.98.0.1")
    running.wait_for("Service/a ready")
    set_address("a")
    eventually(lambda: running.stderr.count("Service/a:") == 2)
    set_address("b", "127.98.0.2")
    running.wait_for("Service/b ready")
    assert running.is_running()
    set_address("a", "127.98.0.1")
    assert "2 ready" in running.wait().stderr


def test_a_signal_ends_the_wait(hookrun, api, manifest, tmp_path):
    running = hookrun.start("wait", "-f", manifest(pod("a"), pod("b")), "--events", "e", "--timeout", "0")
    running.wait_for("Pod/b")
    running.signal(signal.SIGTERM)
    assert "interrupted while waiting for Pod/a and 1 more" in running.wait(status=1).stderr
    assert read_events(tmp_path / "e")[-1]["type"] == "Aborted"
