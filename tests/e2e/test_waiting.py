"""When a wait ends, what it says about trouble, and what it costs the API server."""
import itertools
import re
import threading
from contextlib import suppress

import pytest

from support import eventually
from support.api import ApiError, allow, has_condition
from support.charts import (claim, config_map, crd, deployment, hook, hook_job, hook_pod, job, pod, resource, service,
                            to_bytes)
from support.proxy import end_watch, first, forward, hold
from support.releases import SHORT_LEASE

ALL_BUT_WATCH = "get list create update patch delete"


def only_pod(api, app):
    def started():
        return [item for item in api.list("Pod", f"app={app}") if "containerStatuses" in item["status"]]

    return eventually(started)[0]


def assert_only_times_out(hookrun, item, timeout, *flags):
    """A wait that began earlier has then lasted longer than `timeout` too."""
    assert "timed out" in hookrun.fails("wait", "-f", "-", "--timeout", timeout, *flags, input=to_bytes(item))


def set_container(api, app, state, ready=False):
    """Plays the kubelet for a pod that the scripted node has left waiting."""
    set_state(api, only_pod(api, app), state, ready)


def set_state(api, item, state, ready=False):
    status = {**item["status"]["containerStatuses"][0], "state": state, "ready": ready}
    conditions = [{"type": kind, "status": str(ready)} for kind in ("Ready", "ContainersReady")]
    api.patch("Pod", item["metadata"]["name"], {"status": {
        "phase": "Running" if ready else "Pending", "conditions": conditions, "containerStatuses": [status]}}, "status")


def add_event(api, about, reason, message):
    metadata = about["metadata"]
    api.create(resource("v1", "Event", f"{metadata['name']}.{reason.lower()}", type="Warning", reason=reason,
                        message=message, involvedObject={"kind": "Pod", **{
                            key: metadata[key] for key in ("name", "namespace", "uid")}}))


@pytest.mark.parametrize("as_hook", [True, False])
@pytest.mark.parametrize("exit_code", [0, 3])
def test_a_job_with_no_time_to_live_gets_its_true_result(hookrun, api, make_chart, as_hook, exit_code):
    task = job("brief", ttl=0, exit_code=exit_code)
    result = hookrun("install", make_chart(hook(task) if as_hook else task), "--wait", "--wait-for-jobs",
                     status=min(exit_code, 1))
    assert ("BackoffLimitExceeded" in result.stderr) == bool(exit_code)


def test_a_job_that_completed_stays_done_when_it_is_removed(hookrun, api, make_chart):
    chart = make_chart(*(job(f"brief-{index}", ttl=0) for index in range(5)), deployment("web", waiting="Starting"))
    running = hookrun.start("install", chart, "--wait", "--wait-for-jobs")
    running.wait_for("Job/brief-4")
    eventually(lambda: not api.names("Job"))
    set_container(api, "web", {"running": {}}, ready=True)
    running.wait()


def test_a_job_with_a_time_to_live_that_vanishes_is_not_waited_for(hookrun, api):
    running = hookrun.start("wait", "-f", "-", input=to_bytes(api.create(job("brief", ttl=0, run_ms=600000))))
    running.wait_for("Job/brief")
    api.delete("Job", "brief")
    assert "deleted before its result was seen" in running.wait(status=1, timeout=60).stderr


@pytest.mark.parametrize("make, kind", [(hook_job, "Job"), (hook_pod, "Pod")])
def test_a_hook_deleted_while_running_fails_at_once(hookrun, api, make_chart, make, kind):
    running = hookrun.start("install", make_chart(make("slow", run_ms=600000, log="working"), config_map("later")))
    running.wait_for("working")
    api.delete(kind, "slow")
    assert f"{kind}/slow: deleted before it finished" in running.wait(status=1, timeout=60).stderr
    assert not api.get("ConfigMap", "later")


@pytest.mark.parametrize("wait", ["--wait", "--wait=legacy"])
def test_one_replica_that_may_be_unavailable_is_still_awaited(hookrun, api, make_chart, wait):
    web = deployment("web", waiting="Starting")
    web["spec"]["strategy"] = {"rollingUpdate": {"maxUnavailable": 1}}
    hookrun("install", make_chart(web))
    eventually(lambda: has_condition(api.get("Deployment", "web"), "Available"))
    running = hookrun.start("upgrade", make_chart(web), wait)
    running.wait_for("0 of 1 pods ready")
    set_container(api, "web", {"running": {}}, ready=True)
    running.wait()


def test_legacy_needs_only_replicas_minus_max_unavailable(hookrun, api, make_chart, proxy):
    web = deployment("web", replicas=2, waiting="Starting")
    web["spec"]["strategy"] = {"rollingUpdate": {"maxUnavailable": 1}}
    running = hookrun.start("install", make_chart(web), "--wait=legacy", "--kubeconfig", proxy.kubeconfig)
    set_container(api, "web", {"running": {}}, ready=True)
    running.wait()
    assert api.get("Deployment", "web")["status"]["readyReplicas"] == 1
    assert any(request.is_watch and "deployments" in request.path for request in proxy.requests)


def test_a_pod_that_is_unschedulable_for_a_while_succeeds(hookrun, api, make_chart):
    label = f"example.com/{api.namespace}"
    chart = make_chart(hook_job("picky", spec={"nodeSelector": {label: "yes"}}))
    running = hookrun.start("install", chart, "--stuck-timeout", "100ms", "--fail-fast")
    running.wait_for("cannot be scheduled")
    assert_only_times_out(hookrun, job("picky"), "400ms", "--stuck-timeout", "100ms", "--fail-fast")
    api.patch("Node", "lab", {"metadata": {"labels": {label: "yes"}}})
    try:
        running.wait()
    finally:
        api.patch("Node", "lab", {"metadata": {"labels": {label: None}}})


def test_a_pod_that_crashes_until_its_database_is_up_succeeds(hookrun, api, make_chart):
    chart = make_chart(deployment("web", waiting="CrashLoopBackOff"))
    running = hookrun.start("install", chart, "--wait", "--stuck-timeout", "100ms")
    running.wait_for("CrashLoopBackOff")
    assert_only_times_out(hookrun, deployment("web"), "400ms", "--stuck-timeout", "100ms")
    set_container(api, "web", {"running": {}}, ready=True)
    running.wait()


def test_fail_fast_gives_the_exit_code_and_last_lines(hookrun, namespace, make_chart):
    chart = make_chart(deployment("web", waiting="CrashLoopBackOff", log="starting\nno database"))
    error = hookrun.fails("install", chart, "--wait", "--fail-fast").partition("Error: ")[2]
    for part in ("Deployment/web", "CrashLoopBackOff", "code 1", "| no database", "--fail-fast"):
        assert part in error


def test_an_old_revisions_broken_pod_does_not_fail_the_upgrade(hookrun, api, make_chart):
    hookrun("install", make_chart(deployment("web", waiting="InvalidImageName")))
    only_pod(api, "web")
    result = hookrun("upgrade", make_chart(deployment("web", start_ms=800)), "--wait", "--fail-fast")
    assert "InvalidImageName" not in result.stderr


def test_final_trouble_ends_the_wait_at_once(hookrun, namespace, make_chart):
    chart = make_chart(deployment("web", waiting="InvalidImageName"), deployment("slow", start_ms=600000))
    error = hookrun.fails("install", chart, "--wait", timeout=60).partition("Error: ")[2]
    assert "Deployment/web" in error and "InvalidImageName" in error


def test_a_failing_pull_is_one_problem_with_one_clock(hookrun, api, make_chart, record):
    seen = record("Pod")
    running = hookrun.start("install", make_chart(hook_job("pull", waiting="ErrImagePull")), "--stuck-timeout", "1s")
    running.wait_for("ErrImagePull")
    item = eventually(lambda: [c.object for c in seen.changes() if "containerStatuses" in c.object["status"]])[0]
    reasons = itertools.cycle(["ImagePullBackOff", "ErrImagePull"])

    def gave_up_despite_changes():
        reason = next(reasons)
        with suppress(ApiError):  # the pod goes when its Job is suspended
            set_state(api, item, {"waiting": {"reason": reason, "message": f"scripted {reason}"}})
        return not running.is_running()

    eventually(gave_up_despite_changes)
    progress, _, error = running.wait(status=1).stderr.partition("Error: ")
    assert "Job/pull has been stuck for 1" in error and "--stuck-timeout" in error
    causes = re.findall("Job/pull: .*scripted.*", progress)
    assert len(causes) == len(set(causes))
    assert api.get("Job", "pull")["spec"]["suspend"], "it must not run later by surprise"


def test_a_break_in_the_trouble_stops_its_clock(hookrun, api, proxy):
    """The break is stored before the wait hears of the trouble. Another pod's begins later, and must end the wait."""
    def take_break():
        set_container(api, "web", {"waiting": {"reason": "ContainerCreating"}})

    pods = [pod("web", "Always", waiting="ErrImagePull"), pod("later", "Always", waiting="ContainerCreating")]
    for item in pods:
        only_pod(api, api.create(item)["metadata"]["name"])
    proxy.rule = first(1, lambda request: request.path.endswith("/pods/web"), forward(take_break))
    running = hookrun.start("wait", "-f", "-", "--stuck-timeout", "2s", "--kubeconfig", proxy.kubeconfig,
                            input=to_bytes(pods))
    running.wait_for("ErrImagePull")
    set_container(api, "later", {"waiting": {"reason": "ErrImagePull"}})
    assert "Pod/later has been stuck" in running.wait(status=1).stderr


def test_a_timeout_lists_all_that_is_not_ready(hookrun, api):
    objects = [deployment("pull", waiting="ErrImagePull"), service("front", "LoadBalancer", ready_ms="never"),
               claim("data", ready_ms="never"), config_map("fine")]
    for item in objects:
        api.create(item)
    only_pod(api, "pull")
    result = hookrun("wait", "-f", "-", "--timeout", "1500ms", "--stuck-timeout", "0", input=to_bytes(objects),
                     status=1)
    head, *rows = result.stderr.partition("Error: ")[2].splitlines()
    assert head == "timed out after 1.5s with 3 objects not ready:"
    assert [row.split()[0] for row in rows] == ["Deployment/pull:", "Service/front:", "PersistentVolumeClaim/data:"]
    assert "ErrImagePull" in rows[0]


def test_a_missing_service_account_is_found_in_the_jobs_events(hookrun, namespace, make_chart):
    chart = make_chart(hook_job("orphan", spec={"serviceAccountName": "nobody"}))
    assert 'serviceaccount "nobody" not found' in hookrun.fails("install", chart, "--fail-fast").partition("Error: ")[2]


@pytest.mark.parametrize("replicas", [1, 30])
def test_a_cause_is_found_in_a_pods_events(hookrun, api, make_chart, replicas):
    running = hookrun.start("install", make_chart(deployment("web", replicas, start_ms=600000)), "--wait")
    eventually(lambda: len(api.names("Pod")) == replicas)
    add_event(api, api.list("Pod")[-1], "FailedMount", 'secret "tls" not found')
    running.wait_for('secret "tls" not found')


@pytest.mark.parametrize("order", [1, -1])
def test_a_pod_that_two_selectors_match_still_explains_its_owner(hookrun, api, order):
    objects = [deployment("web", start_ms=600000), deployment("wide", start_ms=600000)]
    objects[1]["spec"]["selector"] = {"matchExpressions": [{"key": "absent", "operator": "DoesNotExist"}]}
    for item in objects:
        api.create(item)
    pod = eventually(lambda: [pod for pod in api.list("Pod") if pod["metadata"]["name"].startswith("web")])[0]
    running = hookrun.start("wait", "-f", "-", input=to_bytes(objects[::order]))
    for reason in ("FailedMount", "FailedAttachVolume"):
        add_event(api, pod, reason, f"because of {reason}")
        running.wait_for(f"because of {reason}")


@pytest.mark.parametrize("may_read_definition", [True, False])
def test_a_custom_resource_whose_status_comes_late(hookrun, api, make_chart, limited_kubeconfig, may_read_definition):
    group = f"{api.namespace}.example.com"
    watched, silent = crd("Database", group), crd("Note", group)
    watched["spec"]["versions"][0]["additionalPrinterColumns"] = [
        {"name": "Ready", "type": "string", "jsonPath": '.status.conditions[?(@.type=="Ready")].status'}]
    for definition in (watched, silent):
        name = api.create(definition)["metadata"]["name"]
        eventually(lambda: has_condition(api.get("CustomResourceDefinition", name), "Established"))
        api.path(f"{definition['spec']['names']['kind']}.{group}")
    chart = make_chart(resource(f"{group}/v1", "Database", "db"), resource(f"{group}/v1", "Note", "note"))
    user = () if may_read_definition else ("--kubeconfig", limited_kubeconfig(allow()))
    running = hookrun.start("install", chart, "--wait", *user)
    running.wait_for("Database/db:")
    assert_only_times_out(hookrun, resource(f"{group}/v1", "Database", "db"), "2s", *user)
    assert running.is_running()
    api.patch(f"Database.{group}", "db", {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}, "status")
    assert "Note/note:" not in running.wait().stderr
    for definition in (watched, silent):
        api.delete("CustomResourceDefinition", definition["metadata"]["name"])


def test_a_claim_that_binds_on_first_use_is_awaited_only_once_it_is_used(hookrun, api):
    api.create(resource("storage.k8s.io/v1", "StorageClass", api.namespace, provisioner="example.com/none",
                        volumeBindingMode="WaitForFirstConsumer"))
    data = to_bytes(api.create(claim("data", api.namespace, ready_ms="never")))
    hookrun("wait", "-f", "-", input=data)
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": "data"}}
    api.create(pod("user", spec={"volumes": [volume], "nodeSelector": {"example.com/nowhere": "yes"}}))
    assert hookrun("ready", "--live", "-f", "-", "-o", "json", input=data, status=1).json()[0]["status"] == "InProgress"
    api.delete("StorageClass", api.namespace)


def test_without_the_right_to_watch_it_polls(hookrun, make_chart, limited_kubeconfig):
    chart = make_chart(hook_pod("first", run_ms=300, log="polled"), deployment("web", start_ms=300))
    result = hookrun("install", chart, "--wait", "--kubeconfig", limited_kubeconfig(allow(verbs=ALL_BUT_WATCH)))
    assert "polled" in result.stderr and "Deployment/web ready" in result.stderr


def test_without_rights_to_related_objects_it_only_explains_less(hookrun, make_chart, limited_kubeconfig):
    kubeconfig = limited_kubeconfig(allow("secrets leases jobs deployments"))
    chart = make_chart(hook_job("first", log="unseen"), deployment("web", start_ms=800))
    stderr = hookrun("install", chart, "--wait", "--kubeconfig", kubeconfig).stderr
    assert "you may not list pods" in stderr and "unseen" not in stderr


def test_many_objects_are_awaited_with_only_the_right_to_get(hookrun, api, limited_kubeconfig):
    kubeconfig = limited_kubeconfig(allow("services", "get"))
    objects = [service(f"front-{index}", "LoadBalancer", ready_ms=1000) for index in range(5)]
    for item in objects:
        item["metadata"]["labels"] = {"batch": "one"}
        api.create(item)
    hookrun("wait", "-f", "-", "--kubeconfig", kubeconfig, input=to_bytes(objects))


def test_a_wait_asks_only_for_its_own_objects_and_then_keeps_quiet(hookrun, api, make_chart, proxy):
    chart = make_chart(deployment("web", waiting="ErrImagePull"))
    running = hookrun.start("install", chart, "--wait", "--kubeconfig", proxy.kubeconfig, env=SHORT_LEASE)
    running.wait_for("ErrImagePull")

    def await_renewals(count):
        start = len(proxy.requests)
        eventually(lambda: sum("leases" in request.path for request in proxy.requests[start:]) >= count)

    def reads():
        return [request for request in proxy.requests if request.method == "GET" and "leases" not in request.path]

    eventually(lambda: sum(request.is_watch and request.path.endswith("events") for request in reads()) >= 2)
    await_renewals(2)
    before = reads()
    await_renewals(3)
    assert reads() == before
    for request in before:
        if request.path.endswith(("/pods", "/events", "/replicasets")):
            assert request.query.get("labelSelector") == "app=web" or \
                "involvedObject.uid=" in request.query["fieldSelector"]


def test_a_hook_that_ends_at_once_costs_one_watch_and_its_log(hookrun, make_chart, proxy):
    hookrun("install", make_chart(hook_pod("brief")), "--kubeconfig", proxy.kubeconfig)
    created = next(index for index, request in enumerate(proxy.requests)
                   if request.is_write and request.path.endswith("/pods"))
    watch, *logs = [request for request in proxy.requests[created + 1:] if "/pods" in request.path]
    assert watch.is_watch and all(request.path.endswith("/log") for request in logs)
    assert len(logs) in (1, 2)  # a log that was followed is read once more, to be sure of its end


@pytest.mark.parametrize("fate", [forward(), hold(1), end_watch(), end_watch(status=410)],
                         ids=["served", "late", "ended", "expired"])
def test_the_watch_of_a_hook_is_opened_while_the_hook_is_created(hookrun, make_chart, proxy, fate):
    watched = threading.Event()

    def rule(request):
        if request.is_write and request.path.endswith("/pods") and b'"second"' in request.body:
            return hold(watched)
        if request.is_watch and request.query.get("fieldSelector") == "metadata.name=second" and not watched.is_set():
            watched.set()
            return fate

    proxy.rule = rule
    chart = make_chart(hook_pod("first"), hook_pod("second", exit_code=3))
    assert "exit code 3" in hookrun.fails("install", chart, "--kubeconfig", proxy.kubeconfig, "--timeout", "60s")


def test_a_hook_that_replaces_its_leftover_needs_no_second_watch(hookrun, make_chart, proxy):
    chart = make_chart(*(hook_pod(f"step-{index}", "pre-install,pre-upgrade") for index in range(4)))
    hookrun("install", chart)
    hookrun("upgrade", chart, "--kubeconfig", proxy.kubeconfig)
    watched = [request.query["fieldSelector"] for request in proxy.requests
               if request.is_watch and request.path.endswith("/pods")]
    assert sorted(watched) == [f"metadata.name=step-{index}" for index in range(4)]


def test_a_deadline_that_the_revision_before_missed_does_not_fail_a_rollback(hookrun, api, make_chart):
    def chart(**script):
        web = deployment("web", **script)
        web["spec"].update(progressDeadlineSeconds=2 if script else 600)
        return make_chart(web)

    hookrun("install", chart())
    eventually(lambda: has_condition(api.get("Deployment", "web"), "Available"))
    assert "ProgressDeadlineExceeded" in hookrun.fails("upgrade", chart(waiting="Starting"), "--wait")
    hookrun("rollback", "app", "--wait")


def test_many_workloads_share_their_watches(hookrun, api, make_chart, proxy, tmp_path):
    chart = make_chart(*(deployment(f"web-{index}", waiting="ErrImagePull") for index in range(40)))
    running = hookrun.start("install", chart, "--wait", "--kubeconfig", proxy.kubeconfig, "--events", "e",
                            "--stuck-timeout", "0")
    running.wait_for("ErrImagePull")
    eventually(lambda: len(set(re.findall(r'"(web-\d+)".*ErrImagePull', (tmp_path / "e").read_text()))) == 40)
    watched = [request.path.rpartition("/")[2] for request in proxy.requests if request.is_watch]
    assert watched.count("deployments") == 1
    assert watched.count("pods") < 8 and watched.count("replicasets") < 8 and watched.count("events") < 40
