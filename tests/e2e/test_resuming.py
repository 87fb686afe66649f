"""What the same command does after an interruption, where simply going on would be wrong."""
import base64
import gzip
import json
import signal
import threading

import pytest

from support import eventually
from support.charts import config_map, deployment, hook_job, hook_pod
from support.proxy import cut_before
from support.releases import SHORT_LEASE, finish, is_running, records, statuses, times_created


@pytest.fixture(autouse=True)
def short_lease(environment):
    environment.update(SHORT_LEASE)


def journals(api):
    return api.list("Secret", "hookrun/release")


def read_journal(secret):
    return json.loads(gzip.decompress(base64.b64decode(secret["data"]["journal"])))


def is_on_record(api, name):
    """Whether the hook runs, its journal says so and has the results of the others, and the record knows of it."""
    if not is_running(api, name):
        return False
    last = max(api.list("Secret", "owner=helm"), key=lambda item: item["metadata"]["labels"]["version"])
    unfinished = [{entry["name"] for entry in read_journal(secret)["hooks"] if "completed_at" not in entry}
                  for secret in journals(api)]
    return "hookrun/journaled" in last["metadata"]["annotations"] and {name} in unfinished


@pytest.fixture
def stop_in(hookrun, api):
    """stop_in("slow", signal, *arguments) runs a command, and sends it the signal while that Pod runs."""
    def run(name, number, *arguments):
        running = hookrun.start(*arguments)
        eventually(lambda: is_on_record(api, name))
        running.signal(number)
        return running.wait(-number if number == signal.SIGKILL else 1)

    return run


def finish_again(api, name, old_uid):
    eventually(lambda: is_running(api, name) and api.get("Pod", name)["metadata"]["uid"] != old_uid)
    finish(api, name)


def age_journal(api, started):
    [secret] = journals(api)
    journal = read_journal(secret)
    for entry in journal["hooks"]:
        entry.update({key: started for key in ("started_at", "completed_at") if key in entry})
    packed = base64.b64encode(gzip.compress(json.dumps(journal).encode())).decode()
    api.patch("Secret", secret["metadata"]["name"], {"data": {"journal": packed}})


@pytest.mark.parametrize("number, old, backups", [
    (signal.SIGINT, False, 2), (signal.SIGKILL, True, 2), (signal.SIGKILL, False, 1)])
def test_pre_delete_hooks_run_afresh_if_the_release_went_on_serving(hookrun, api, make_chart, record, stop_in, number,
                                                                    old, backups):
    hookrun("install", make_chart(config_map("data"), hook_pod("backup", "pre-delete"),
                                  hook_pod("drain", "pre-delete", 1, run_ms="never")))
    seen = record("Pod")
    stop_in("drain", number, "uninstall", "app")
    assert statuses(api) == ["deployed"] and "UNFINISHED: the uninstall" in hookrun("status", "app").stdout
    uid = api.get("Pod", "drain")["metadata"]["uid"]
    finish(api, "drain")
    if old:
        age_journal(api, "2020-01-01T00:00:00Z")

    rerun = hookrun.start("uninstall", "app")
    if backups == 2:
        finish_again(api, "drain", uid)
    said = rerun.wait().stderr
    assert ("run afresh" if backups == 2 else "Pod/backup is not run again: it succeeded") in said
    assert backups == 2 or " ago" in said
    assert times_created(seen, "Pod", "backup") == backups and statuses(api) == []


def image_of(api):
    return api.get("Deployment", "web")["spec"]["template"]["spec"]["containers"][0]["image"]


@pytest.mark.parametrize("number, edit", [(signal.SIGTERM, "undo"), (signal.SIGKILL, "undo"), (signal.SIGTERM, "patch"),
                                          (signal.SIGKILL, "patch"), (signal.SIGTERM, "delete")])
def test_edits_after_an_interruption_do_not_pass_for_a_success(hookrun, program, api, make_chart, record, stop_in,
                                                               number, edit):
    hookrun("install", make_chart(deployment("web", image="app:1")), "--wait")
    chart = make_chart(deployment("web", image="app:2"), config_map("settings", a="1"),
                       hook_pod("migrate", "pre-upgrade"), hook_pod("first", "post-upgrade"),
                       hook_pod("second", "post-upgrade", 1, run_ms="never"))
    seen = record("Pod")
    stop_in("second", number, "upgrade", chart, "--wait")
    uid = api.get("Pod", "second")["metadata"]["uid"]
    if edit == "undo":
        program("kubectl")("rollout", "undo", "deployment/web", "-n", api.namespace)
        assert image_of(api) == "app:1"
    finish(api, "second")
    if edit == "patch":
        api.patch("ConfigMap", "settings", {"data": {"a": "edited"}})
    elif edit == "delete":
        api.delete("ConfigMap", "settings")

    rerun = hookrun.start("upgrade", chart, "--wait")
    finish_again(api, "second", uid)
    assert f"{'Deployment/web' if edit == 'undo' else 'ConfigMap/settings'} changed since" in rerun.wait().stderr
    assert image_of(api) == "app:2" and api.get("ConfigMap", "settings")["data"] == {"a": "1"}
    assert [times_created(seen, "Pod", name) for name in ("migrate", "first", "second")] == [1, 2, 2]
    assert statuses(api)[-1] == "deployed"


def test_a_post_hooks_own_edit_stays_after_a_signal(hookrun, api, make_chart, record):
    chart = make_chart(config_map("settings", mode="maintenance"), hook_pod("open", "post-install", run_ms="never"))
    seen = record("Pod")
    running = hookrun.start("install", chart)
    eventually(lambda: is_on_record(api, "open"))
    api.patch("ConfigMap", "settings", {"data": {"mode": "open"}})
    running.signal(signal.SIGTERM)
    running.wait(1)
    finish(api, "open")
    hookrun("install", chart)
    assert api.get("ConfigMap", "settings")["data"] == {"mode": "open"} and times_created(seen, "Pod", "open") == 1


@pytest.mark.parametrize("before, after, image, history", [
    ("app:2", "app:2", "app:2", "deployed"), ("app:2", "app:3", "app:3", "failed deployed"),
    ("app:2", "app:1", "app:1", "failed deployed")], ids=["same", "another", "no-longer"])
def test_a_post_renderers_output_is_part_of_the_request(hookrun, api, make_chart, stop_in, tmp_path, before, after,
                                                        image, history):
    def emit(image):
        script.write_text(f"#!/bin/sh\nsed s/app:1/{image}/\n")
        script.chmod(0o755)

    script = tmp_path / "pin"
    chart = make_chart(deployment("web", 0, image="app:1"), config_map("random", token="t{{ randAlphaNum 20 }}"),
                       hook_pod("slow", run_ms="never"))
    arguments = ("upgrade", "--install", chart, "--post-renderer", script)
    emit(before)
    stop_in("slow", signal.SIGKILL, *arguments)
    uid = api.get("Pod", "slow")["metadata"]["uid"]
    finish(api, "slow")
    emit(after)
    rerun = hookrun.start(*arguments)
    if before != after:
        finish_again(api, "slow", uid)
    assert "differently" not in rerun.wait().stderr
    assert image_of(api) == image and statuses(api) == history.split()


def test_what_a_lookup_would_now_change_is_named(hookrun, api, make_chart, stop_in):
    api.create(config_map("source", a="then"))
    copied = '{{ (lookup "v1" "ConfigMap" .Release.Namespace "source").data.a }}'
    chart = make_chart(config_map("copy", a=copied), config_map("random", a="t{{ randAlphaNum 20 }}"),
                       hook_pod("slow", run_ms="never"))
    stop_in("slow", signal.SIGKILL, "install", chart)
    finish(api, "slow")
    api.patch("ConfigMap", "source", {"data": {"a": "now"}})
    assert "render these differently: ConfigMap/copy;" in hookrun("install", chart).stderr
    assert api.get("ConfigMap", "copy")["data"] == {"a": "then"}


def test_a_rollback_that_was_killed_is_finished(hookrun, api, make_chart, record, stop_in):
    hookrun("install", make_chart(config_map("settings", a="good"), hook_pod("back", "pre-rollback", run_ms="never")))
    bad = make_chart(config_map("settings", a="bad"), hook_pod("migrate", "pre-upgrade"),
                     hook_pod("check", "post-upgrade", exit_code=1))
    seen = record("Pod")
    stop_in("back", signal.SIGKILL, "upgrade", bad, "--atomic")
    finish(api, "back")
    assert "has been rolled back" in hookrun.fails("upgrade", bad, "--atomic")
    assert api.get("ConfigMap", "settings")["data"] == {"a": "good"}
    assert times_created(seen, "Pod", "migrate") == times_created(seen, "Pod", "back") == 1
    assert statuses(api) == ["superseded", "failed", "deployed"]


@pytest.mark.parametrize("number, lost", [(signal.SIGKILL, "Pod"), (signal.SIGTERM, "Pod"),
                                          (signal.SIGKILL, "journal")])
def test_an_unknown_outcome_stops_once(hookrun, api, make_chart, record, stop_in, number, lost):
    hookrun("install", make_chart())
    chart = make_chart(hook_pod("migrate", "pre-upgrade", run_ms="never"))
    seen = record("Pod")
    stop_in("migrate", number, "upgrade", chart)
    uid = api.get("Pod", "migrate")["metadata"]["uid"]
    finish(api, "migrate")
    if lost == "journal":
        api.delete("Secret", journals(api)[0]["metadata"]["name"])
    api.delete("Pod", "migrate")

    assert "is unknown" in hookrun.fails("upgrade", chart)
    assert statuses(api) == ["deployed", "failed"] and times_created(seen, "Pod", "migrate") == 1
    assert "is unknown" in records(api)[-1]["info"]["description"]
    rerun = hookrun.start("upgrade", chart)
    finish_again(api, "migrate", uid)
    rerun.wait()


def test_recording_a_hook_does_not_delay_it(hookrun, api, make_chart, proxy):
    """The journal's first write is held until the hook has been seen to run."""
    seen_running = threading.Event()

    def rule(request):
        if request.is_write and b"hookrun/journal.v1" in request.body:
            return lambda exchange: (seen_running.wait(60), exchange.relay(exchange.ask_server()))

    proxy.rule = rule
    running = hookrun.start("install", make_chart(hook_job("migrate")), "--kubeconfig", proxy.kubeconfig)
    eventually(lambda: (api.get("Job", "migrate") or {}).get("status", {}).get("succeeded"))
    seen_running.set()
    running.wait()


@pytest.mark.parametrize("command, status, history", [
    ("upgrade", 0, ["superseded", "deployed"]), ("upgrade", 1, ["deployed", "failed"]), ("uninstall", 0, [])])
def test_a_run_killed_after_its_last_record_is_only_reported(hookrun, api, make_chart, proxy, record, command, status,
                                                             history):
    chart = make_chart(config_map("settings"), hook_pod("migrate", "pre-upgrade,pre-delete", exit_code=status))
    hookrun("install", chart)
    arguments = (command, "app", chart)[:3 if command == "upgrade" else 2]
    seen = record("Pod")
    proxy.rule = lambda request: (cut_before(running.kill)
                                  if request.method == "DELETE" and "leases" in request.path else None)
    running = hookrun.start(*arguments, "--kubeconfig", proxy.kubeconfig)
    eventually(lambda: not running.is_running())
    assert "nothing is done again" in hookrun(*arguments, status=status).stderr
    assert statuses(api) == history and times_created(seen, "Pod", "migrate") == 1


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_an_install_that_was_cut_short_stays_an_install(hookrun, api, make_chart, stop_in, number):
    stop_in("slow", number, "upgrade", "--install", make_chart(hook_pod("slow", run_ms="never")))
    finish(api, "slow")
    hookrun("upgrade", "--install", make_chart(hook_pod("seed", "post-install")))
    assert api.get("Pod", "seed") and statuses(api) == ["failed", "deployed"]


def test_after_an_install_that_failed_its_hooks_are_named(hookrun, api, make_chart):
    def chart(code):
        return make_chart(hook_pod("done"), hook_pod("both", "pre-install,pre-upgrade", 1, exit_code=code),
                          hook_pod("seed", "post-install"))

    hookrun.fails("upgrade", "--install", chart(1))
    assert "never succeeded: Pod/seed;" in hookrun("upgrade", "--install", chart(0)).stderr
    assert not api.get("Pod", "seed")


def test_advice_comes_from_the_state_as_it_is_then(hookrun, api, make_chart):
    hookrun("install", make_chart())
    stopped = hookrun.start("upgrade", make_chart(hook_pod("slow", "pre-upgrade", run_ms="never")))
    eventually(lambda: is_on_record(api, "slow"))
    stopped.signal(signal.SIGSTOP)
    finish(api, "slow")
    hookrun("upgrade", make_chart(config_map("newer")))
    stopped.signal(signal.SIGCONT)
    error = stopped.wait(1).stderr
    assert "revision 3 is now deployed" in error and "run the same command again" not in error
    assert statuses(api) == ["superseded", "failed", "deployed"]


def test_install_on_a_live_release_advises_upgrade(hookrun, api, make_chart):
    hookrun("install", make_chart())
    hookrun.fails("upgrade", make_chart(hook_pod("bad", "pre-upgrade", exit_code=1)))
    error = hookrun.fails("install", make_chart())
    assert "hookrun upgrade" in error and "--replace" not in error
    hookrun("install", make_chart(), "--replace")
    assert statuses(api) == ["superseded", "failed", "deployed"]


def test_no_resume_runs_everything_afresh(hookrun, api, make_chart, record, stop_in):
    chart = make_chart(hook_pod("first"), hook_pod("slow", weight=1, run_ms="never"))
    seen = record("Pod")
    stop_in("slow", signal.SIGKILL, "install", chart)
    assert "the install" in hookrun("status", "app", "-o", "json").json()["unfinished"]
    uid = api.get("Pod", "slow")["metadata"]["uid"]
    finish(api, "slow")
    rerun = hookrun.start("install", chart, "--no-resume")
    finish_again(api, "slow", uid)
    rerun.wait()
    assert times_created(seen, "Pod", "first") == 2 and statuses(api) == ["failed", "deployed"]
    assert "unfinished" not in hookrun("status", "app", "-o", "json").json()
