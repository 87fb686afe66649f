"""Runs that are killed or cancelled, and the same command run again.

KILL_EVERYWHERE=1 kills each operation at every one of its writes, rather than at a seeded sample of them.
HOOKRUN_RELEASED names a build of the last release, whose interrupted runs must be resumed too.
"""
import itertools
import os
import random
import signal
import threading

import pytest

from support import eventually
from support.charts import config_map, hook, hook_job, hook_pod, pod, resource, service
from support.proxy import cut_after, cut_before, forward
from support.releases import (SHORT_LEASE, config_maps, finish, has_ended, is_running, records, statuses,
                              times_created)

MOST_WRITES = 28


def sample(cases, count):
    cases = list(cases)
    return cases if os.environ.get("KILL_EVERYWHERE") else random.Random(6).sample(cases, count)


@pytest.fixture
def victim(request, hookrun, program):
    """The program whose run is cut short."""
    if request.param == "this":
        return hookrun
    return program(os.environ.get("HOOKRUN_RELEASED") or pytest.skip("HOOKRUN_RELEASED is not set; .ci/run sets it"))


@pytest.fixture(autouse=True)
def short_lease(environment):
    environment.update(SHORT_LEASE)


def kill_at_write(hookrun, proxy, arguments, position, cut, is_last=lambda request: False, status=0):
    """False if the run came to its last write first. Renewals of the lock come by the clock, and are not counted.
    `cut` is "before", "after", or "cancel" for a SIGTERM."""
    started, writes, killed = threading.Event(), iter(range(1000)), []

    def kill():
        started.wait()
        running.process.kill()
        running.process.wait()

    def rule(request):
        if killed:
            return None if cut == "cancel" else cut_before()
        if not request.is_write or (request.method == "PUT" and "/leases" in request.path):
            return None
        if next(writes) == position and not (cut == "after" and is_last(request)):
            killed.append(request)
            if cut == "cancel":
                return forward(lambda: started.wait() and running.signal(signal.SIGTERM))
            return (cut_before if cut == "before" else cut_after)(kill)

    proxy.rule = rule
    running = hookrun.start(*arguments, "--kubeconfig", proxy.kubeconfig)
    started.set()
    result = running.wait(None)
    assert not (killed and position == MOST_WRITES - 1), "the run has more writes than are tried"
    if cut == "cancel":
        return result.returncode != 0
    assert result.returncode == (-signal.SIGKILL if killed else status), result
    return bool(killed)


def frees_lock(request):
    return request.method == "DELETE" and "/leases" in request.path


@pytest.mark.parametrize("victim, position, cut", [
    *sample(itertools.product(["this"], range(MOST_WRITES), ["before", "after", "cancel"]), 7),
    *sample(itertools.product(["released"], range(19), ["before", "after", "cancel"]), 5)], indirect=["victim"])
def test_an_upgrade_killed_at_any_write_runs_each_hook_once(hookrun, victim, helm, api, make_chart, proxy, record,
                                                            position, cut):
    victim("install", make_chart(config_map("settings", a="1"), config_map("old"), hook_pod("check", log="first")))
    chart = make_chart(config_map("settings", a="2"), config_map("new"),
                       hook_job("migrate", "pre-upgrade", ttl=0, log="migrated"),
                       hook_pod("seed", "pre-upgrade", 1, "hook-succeeded"), hook_pod("check", "post-upgrade"))
    seen = record("Pod", "Job")
    if kill_at_write(victim, proxy, ("upgrade", chart), position, cut, frees_lock):
        hookrun("upgrade", chart)

    history = [each["status"] for each in helm("history", "app", "-o", "json").json()]
    assert history == ["superseded", "deployed"] or (cut, history) == ("cancel", ["superseded", "failed", "deployed"])
    assert sorted(change.name[:7] for change in seen.changes("Pod", type="ADDED")) == ["check", "migrate", "seed"]
    assert times_created(seen, "Job", "migrate") == 1
    assert {each["last_run"]["phase"] for each in records(api)[-1]["hooks"]} == {"Succeeded"}
    assert config_maps(api) == ["new", "settings"] and api.get("ConfigMap", "settings")["data"] == {"a": "2"}
    assert api.names("Lease") == [] and not api.get("Pod", "seed")
    assert "migrated" in hookrun("logs", "app").stdout and "first" in hookrun("logs", "app", "--revision", 1).stdout
    eventually(lambda: not api.get("Job", "migrate"))


@pytest.mark.parametrize("victim, position", [
    *sample(itertools.product(["this"], range(MOST_WRITES)), 4),
    *sample(itertools.product(["released"], range(19)), 2)], indirect=["victim"])
def test_an_atomic_upgrade_killed_at_any_write_fails_once_and_is_rolled_back(hookrun, victim, api, make_chart, proxy,
                                                                             record, position):
    hookrun("install", make_chart(config_map("settings", a="good"), hook_pod("back", "pre-rollback")))
    bad = make_chart(config_map("settings", a="bad"), config_map("new"), hook_pod("migrate", "pre-upgrade"),
                     hook_pod("check", "post-upgrade", exit_code=1))
    seen = record("Pod")
    if kill_at_write(victim, proxy, ("upgrade", bad, "--atomic"), position, "before", status=1):
        assert "has been rolled back" in hookrun.fails("upgrade", bad, "--atomic")
    assert sorted(change.name for change in seen.changes("Pod", type="ADDED")) == ["back", "check", "migrate"]
    assert config_maps(api) == ["settings"] and api.get("ConfigMap", "settings")["data"] == {"a": "good"}
    assert statuses(api) == ["superseded", "failed", "deployed"]


EVENTS = {"install": "pre-install", "upgrade": "pre-upgrade", "rollback": "pre-rollback", "uninstall": "pre-delete"}


@pytest.mark.parametrize("victim, operation, position", [
    *sample(itertools.product(["this"], ["install", "rollback", "uninstall"], range(1, 20)), 4),
    *sample(itertools.product(["released"], ["install", "rollback", "uninstall"], range(1, 14)), 2)
], indirect=["victim"])
def test_other_operations_killed_at_any_write_run_each_hook_once(hookrun, victim, api, environment, make_chart, proxy,
                                                                 record, operation, position):
    """With ConfigMap storage, parallel hooks, a generated name and a hook that names two events."""
    environment["HELM_DRIVER"] = "configmap"
    before, after = EVENTS[operation], EVENTS[operation].replace("pre", "post")
    nameless = hook_pod("once", before, delete="hook-succeeded")
    nameless["metadata"]["generateName"] = nameless["metadata"].pop("name") + "-"
    chart = make_chart(service("web"), nameless, hook_pod("twice", f"{before},{after}"))
    for _ in range({"install": 0, "rollback": 2, "uninstall": 1}[operation]):
        hookrun("upgrade", "--install", chart, "--no-hooks")

    seen = record("Pod")
    arguments = (operation, chart if operation == "install" else "app", "--hook-parallelism", 2)
    if kill_at_write(victim, proxy, arguments, position, "after", frees_lock):
        hookrun(*arguments)
    assert sorted(change.name[:5] for change in seen.changes("Pod", type="ADDED")) == ["once-", "twice", "twice"]
    assert [each["info"]["status"] for each in records(api, kind="ConfigMap")] == {
        "install": ["deployed"], "rollback": ["superseded", "superseded", "deployed"], "uninstall": []}[operation]
    assert api.names("Service") == ([] if operation == "uninstall" else ["web"])


@pytest.fixture
def start_in_hook(hookrun, api, make_chart):
    """Starts an operation, and returns its arguments and process once its second hook is running."""
    def start(operation, *flags, name="slow"):
        event = EVENTS[operation]
        chart = make_chart(config_map("settings"), hook_pod("quick", event, -1, "hook-succeeded"),
                           hook_pod(name, event, run_ms="never"))
        for _ in range({"install": 0, "rollback": 2}.get(operation, 1)):
            hookrun("upgrade", "--install", chart, "--no-hooks")
        arguments = (operation, "app", chart) if operation in ("install", "upgrade") else (operation, "app")
        running = hookrun.start(*arguments, *flags)
        eventually(lambda: is_running(api, "slow"))
        return arguments, running

    return start


@pytest.mark.parametrize("operation, number, history", [
    ("install", signal.SIGKILL, "deployed"), ("install", signal.SIGTERM, "failed deployed"),
    ("upgrade", signal.SIGKILL, "superseded deployed"), ("upgrade", signal.SIGINT, "superseded failed deployed"),
    ("rollback", signal.SIGKILL, "superseded superseded deployed"),
    ("rollback", signal.SIGTERM, "superseded superseded failed deployed"), ("uninstall", signal.SIGKILL, "")])
def test_a_rerun_skips_finished_hooks_and_reattaches(hookrun, api, record, start_in_hook, operation, number, history):
    seen = record("Pod")
    arguments, running = start_in_hook(operation)
    running.signal(number)
    result = running.wait(-number if number == signal.SIGKILL else 1)
    if number != signal.SIGKILL:
        assert "Pod/slow is still running" in result.stderr and api.names("Lease") == []
        assert statuses(api)[-1] == "failed"

    rerun = hookrun.start(*arguments)
    rerun.wait_for("Pod/slow")
    finish(api, "slow")
    rerun.wait()
    assert statuses(api) == history.split()
    assert times_created(seen, "Pod", "quick") == times_created(seen, "Pod", "slow") == 1
    assert not api.get("Pod", "quick")


def test_a_reattached_hook_shows_its_log_and_its_failure(hookrun, api, make_chart):
    chart = make_chart(hook_pod("slow", run_ms=1500, exit_code=4, log="one\ntwo"))
    running = hookrun.start("install", chart)
    running.wait_for("one")
    running.kill()
    error = hookrun.fails("install", chart)
    assert "two" in error and "Pod/slow" in error and statuses(api) == ["failed"]
    assert records(api)[0]["hooks"][0]["last_run"]["started_at"] == api.get("Pod", "slow")["metadata"][
        "creationTimestamp"]


def test_a_resumed_revision_keeps_its_stored_manifests(hookrun, api, make_chart):
    chart = make_chart(config_map("settings", token="{{ randAlphaNum 20 }}"), hook_pod("slow", run_ms="never"))
    running = hookrun.start("upgrade", "--install", chart)
    eventually(lambda: is_running(api, "slow"))
    running.kill()
    manifest = records(api)[0]["manifest"]
    finish(api, "slow")
    hookrun("upgrade", "--install", chart)
    assert api.get("ConfigMap", "settings")["data"]["token"] in manifest and statuses(api) == ["deployed"]


@pytest.mark.parametrize("operation", ["install", "upgrade"])
def test_other_inputs_let_the_hook_end_and_fail_the_dead_revision(hookrun, api, make_chart, record, start_in_hook,
                                                                  operation):
    seen = record("Pod")
    start_in_hook(operation)[1].kill()
    rerun = hookrun.start(operation, make_chart(hook_pod("another", EVENTS[operation])))
    rerun.wait_for("Pod/slow is still running from an earlier run")
    finish(api, "slow", "Failed")
    rerun.wait()
    assert seen.when("Pod", "slow", has_ended) < seen.created("Pod", "another")
    assert statuses(api)[-2:] == ["failed", "deployed"]


def test_a_hook_that_outlived_its_timeout_is_replaced_only_by_force(hookrun, api, start_in_hook):
    arguments, running = start_in_hook("upgrade", "--hook-timeout", "3s")
    assert "Pod/slow is still running" in running.wait(1).stderr
    uid = api.get("Pod", "slow")["metadata"]["uid"]
    assert "--force-pending" in hookrun.fails(*arguments, "--hook-timeout", "1s").partition("Error: ")[2]
    assert "--force-pending" in hookrun.fails("uninstall", "app", "--hook-timeout", "1s").partition("Error: ")[2]
    assert api.get("Pod", "slow")["metadata"]["uid"] == uid and statuses(api) == ["deployed", "failed"]

    forced = hookrun.start(*arguments, "--force-pending")
    eventually(lambda: (api.get("Pod", "slow") or {"metadata": {"uid": uid}})["metadata"]["uid"] != uid)
    eventually(lambda: is_running(api, "slow"))
    finish(api, "slow")
    forced.wait()


def test_a_cancelled_upgrade_is_rolled_back_if_asked_and_then_starts_afresh(hookrun, api, record, start_in_hook):
    seen = record("Pod")
    arguments, running = start_in_hook("upgrade", "--atomic")
    running.signal(signal.SIGTERM)
    result = running.wait(1)
    assert "has been cancelled" in result.stdout and "Pod/slow is still running" in result.stderr
    assert statuses(api) == ["superseded", "failed", "deployed"]

    rerun = hookrun.start(*arguments)
    rerun.wait_for("Pod/slow is still running from an earlier run")
    assert times_created(seen, "Pod", "quick") == 1
    finish(api, "slow")
    eventually(lambda: is_running(api, "slow"))
    finish(api, "slow")
    rerun.wait()
    assert times_created(seen, "Pod", "quick") == 2


def test_a_signal_stops_the_apply_before_the_rollback_begins(hookrun, api, make_chart, proxy):
    hookrun("install", make_chart())
    chart = make_chart(*(config_map(f"map-{n}") for n in range(150)))
    applies = iter(range(1000))

    def rule(request):
        if request.method == "PATCH" and request.is_write and next(applies) == 3:
            running.signal(signal.SIGINT)

    proxy.rule = rule
    running = hookrun.start("upgrade", chart, "--atomic", "--burst-limit", 5, "--kubeconfig", proxy.kubeconfig)
    running.wait(1)
    assert next(applies) < 150
    assert config_maps(api) == [] and statuses(api) == ["superseded", "failed", "deployed"]


def test_a_second_signal_ends_it_at_once(hookrun, api, proxy, start_in_hook):
    running, recording = start_in_hook("upgrade", "--kubeconfig", proxy.kubeconfig)[1], threading.Event()
    proxy.rule = lambda request: cut_before(recording.set) if "/secrets" in request.path else None
    running.signal(signal.SIGINT)
    assert recording.wait(60)
    running.signal(signal.SIGINT)
    running.wait(1)
    assert statuses(api) == ["deployed", "pending-upgrade"]


def test_a_revision_that_helm_left_pending_needs_force(hookrun, helm, api, make_chart):
    hookrun("install", make_chart())
    theirs = helm.start("upgrade", "app", make_chart(hook_pod("slow", "pre-upgrade", run_ms="never")))
    eventually(lambda: is_running(api, "slow"))
    theirs.kill()
    for command in (("upgrade", make_chart()), ("rollback", "app"), ("uninstall", "app")):
        error = hookrun.fails(*command)
        assert "has been pending-upgrade for" in error and "--force-pending" in error
    hookrun("upgrade", make_chart(), "--force-pending")
    assert statuses(api) == ["superseded", "failed", "deployed"] and not api.get("Pod", "slow")


def test_an_uninstall_killed_while_deleting_goes_on_or_gives_way(hookrun, api, make_chart, proxy, record):
    chart = make_chart(config_map("one"), hook_pod("first", "pre-delete", delete="hook-succeeded"))
    seen = record("Pod")
    for rerun, history in ((("uninstall", "app"), []), (("upgrade", chart), ["superseded", "deployed"])):
        hookrun("install", chart)
        proxy.rule = lambda request: (cut_after(running.process.kill)
                                      if request.method == "DELETE" and request.is_write
                                      and "configmaps" in request.path else None)
        running = hookrun.start("uninstall", "app", "--kubeconfig", proxy.kubeconfig)
        running.wait(-signal.SIGKILL)
        assert ("Pod/first is not run again: it succeeded" in hookrun(*rerun).stderr) == (history == [])
        assert statuses(api) == history and len(config_maps(api)) == len(history) // 2
    assert times_created(seen, "Pod", "first") == 2


@pytest.fixture
def kill_before(hookrun, proxy):
    """kill_before("POST /secrets", *arguments) runs a command, and kills it as it first sends such a request."""
    def run(wanted, *arguments):
        method, path = wanted.split()
        proxy.rule = lambda request: (cut_before(running.kill)
                                      if request.method == method and request.is_write and path in request.path
                                      else None)
        running = hookrun.start(*arguments, "--kubeconfig", proxy.kubeconfig)
        eventually(lambda: not running.is_running())
        assert running.process.returncode == -signal.SIGKILL, running.stderr

    return run


def test_a_killed_rollback_has_not_pruned_its_target(hookrun, api, make_chart, kill_before):
    for value in "123":
        hookrun("upgrade", "--install", make_chart(config_map("settings", a=value)))
    kill_before("POST /secrets", "rollback", "app", 1, "--history-max", 2)
    hookrun("rollback", "app", 1, "--history-max", 2)
    assert [record["version"] for record in records(api)] == [3, 4]
    assert api.get("ConfigMap", "settings")["data"] == {"a": "1"}


def test_inherited_results_outlive_the_pruning_of_their_revision(hookrun, api, record, start_in_hook):
    seen = record("Pod")
    arguments, running = start_in_hook("upgrade")
    api.delete("Pod", "quick")
    running.signal(signal.SIGTERM)
    running.wait(1)
    running = hookrun.start(*arguments, "--history-max", 2)
    running.wait_for("Pod/slow")
    running.kill()
    finish(api, "slow")
    hookrun(*arguments, "--history-max", 2)
    assert times_created(seen, "Pod", "quick") == 1 and statuses(api) == ["superseded", "deployed"]


def test_a_killed_reinstall_is_still_an_install(hookrun, api, make_chart, kill_before):
    hookrun("install", make_chart())
    hookrun("uninstall", "app", "--keep-history")
    chart = make_chart(hook(config_map("installed")))
    kill_before("POST /secrets", "upgrade", "--install", chart)
    hookrun("upgrade", "--install", chart)
    assert config_maps(api) == ["installed"] and statuses(api) == ["superseded", "deployed"]


def test_an_install_killed_while_it_takes_over_can_be_repeated(hookrun, api, make_chart, kill_before):
    kill_before("PATCH /configmaps", "install", make_chart(config_map("one")))
    kill_before("POST /secrets", "install", make_chart(config_map("two")))
    hookrun("install", make_chart(config_map("two")))
    assert statuses(api) == ["failed", "deployed"]


def test_an_install_killed_while_it_is_undone_can_be_repeated(hookrun, api, make_chart, kill_before):
    chart = make_chart(hook_pod("first", exit_code=1), hook(config_map("farewell"), "pre-delete"))
    kill_before("PATCH /configmaps", "install", chart, "--atomic")
    assert "has been uninstalled" in hookrun.fails("install", chart, "--atomic")
    assert statuses(api) == []


def test_a_killed_install_knows_the_namespace_that_it_created(hookrun, api, make_chart, kill_before, namespace):
    own = f"{namespace}-own"
    arguments = ("install", make_chart(resource("v1", "Namespace", own)), "-n", own, "--create-namespace")
    kill_before("PATCH /namespaces", *arguments)
    hookrun(*arguments)
    hookrun("uninstall", "app", "-n", own)


def test_a_resumed_run_takes_what_its_pre_hook_created(hookrun, api, start_in_hook):
    arguments, running = start_in_hook("install")
    api.create(config_map("settings"))
    running.kill()
    finish(api, "slow")
    hookrun(*arguments)
    assert api.names("ConfigMap", "app.kubernetes.io/managed-by=Helm") == ["settings"]


def test_a_resumed_run_does_not_undo_the_work_of_its_post_hooks(hookrun, api, make_chart):
    chart = make_chart(config_map("settings", mode="maintenance"), hook_pod("open", "post-install"),
                       hook_pod("slow", "post-install", run_ms="never"))
    running = hookrun.start("install", chart)
    eventually(lambda: is_running(api, "slow") and api.names("Secret", "hookrun/release"))
    api.patch("ConfigMap", "settings", {"data": {"mode": "open"}})
    running.kill()
    finish(api, "slow")
    hookrun("install", chart)
    assert api.get("ConfigMap", "settings")["data"] == {"mode": "open"}


def test_a_repackaged_chart_is_the_same_chart(hookrun, helm, api, make_chart, tmp_path):
    def make(day):
        return make_chart(hook_pod("slow", run_ms="never"), files={
            "Chart.lock": {"dependencies": [], "digest": "sha256:0", "generated": f"2026-01-0{day}T00:00:00Z"}})

    running = hookrun.start("install", make(1))
    eventually(lambda: is_running(api, "slow"))
    running.kill()
    finish(api, "slow")
    helm("package", make(2))
    hookrun("install", tmp_path / "app-0.1.0.tgz", "--labels", "attempt=2", "--server-side=false", "--timeout", "9s")
    [release] = records(api)
    assert release["labels"]["attempt"] == "2" and release["apply_method"] == "csa"


def test_a_rerun_without_hooks_does_not_overlap_the_one_that_runs(hookrun, api, start_in_hook):
    arguments, running = start_in_hook("install")
    running.kill()
    assert "Pod/slow is still running" in hookrun.fails(*arguments, "--no-hooks", "--hook-timeout", "1s")
    assert config_maps(api) == []


def test_a_running_hook_is_known_inside_a_list_and_in_another_namespace(hookrun, api, make_chart, namespace):
    slow, home = pod("slow", run_ms="never"), f"{namespace}-home"
    slow["metadata"]["namespace"] = namespace
    arguments = ("upgrade", "--install", make_chart(hook(resource("v1", "List", "all", items=[slow]),
                                                         "pre-install,pre-upgrade")), "-n", home, "--create-namespace")
    running = hookrun.start(*arguments)
    eventually(lambda: is_running(api, "slow"))
    running.kill()
    uid = api.get("Pod", "slow")["metadata"]["uid"]
    assert "--force-pending" in hookrun.fails(*arguments, "--set", "other=1", "--hook-timeout", "1s")
    assert api.get("Pod", "slow")["metadata"]["uid"] == uid
    api.delete("Namespace", home)


def test_a_first_signal_does_not_stop_the_rollback_that_was_asked_for(hookrun, api, make_chart):
    hookrun("install", make_chart(config_map("settings", a="1"), hook_pod("back", "pre-rollback", run_ms="never")))
    bad = make_chart(config_map("settings", a="2"), config_map("Bad"))
    running = hookrun.start("upgrade", bad, "--atomic", "--skip-preflight")
    eventually(lambda: is_running(api, "back"))
    running.signal(signal.SIGTERM)
    finish(api, "back")
    running.wait(1)
    assert api.get("ConfigMap", "settings")["data"] == {"a": "1"} and statuses(api)[-1] == "deployed"


def test_a_resumed_upgrade_leaves_failed_revisions_failed(hookrun, api, make_chart, kill_before):
    hookrun("install", make_chart())
    hookrun.fails("upgrade", make_chart(config_map("Bad")), "--skip-preflight")
    kill_before("PUT app.v3", "upgrade", make_chart())
    hookrun("upgrade", make_chart())
    assert statuses(api) == ["superseded", "failed", "deployed"]


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize("fault", ["closed", "full"])
def test_output_that_cannot_be_written_does_not_abandon_the_release(hookrun, api, make_chart, stream, fault):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as closed, open("/dev/full", "w") as full:
        hookrun("install", make_chart(hook_pod("first", log="line"), config_map("one")), "--events", "/dev/full",
                status=None, **{stream: closed if fault == "closed" else full})
    assert statuses(api) == ["deployed"] and api.names("Lease") == []
