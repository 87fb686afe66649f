"""When hooks run and what they leave: hookrun/once-per, on-failure, hookrun/timeout and --prune-hooks."""
import signal

import pytest

from support import eventually
from support.charts import annotate, claim, config_map, deployment, hook, hook_pod, needing, secret
from support.releases import SHORT_LEASE, config_maps, finish, is_running, records, statuses, times_created

ALWAYS = "pre-install,pre-upgrade,pre-rollback"


@pytest.fixture(autouse=True)
def short_lease(environment):
    environment.update(SHORT_LEASE)


@pytest.fixture
def seeded(make_chart):
    """The values say what the seed is for, and how it and a later hook exit."""
    seed = hook_pod("seed", ALWAYS, delete="hook-succeeded,hook-failed", exit_code="{{ .Values.seed }}")
    return make_chart(annotate(seed, {"hookrun/once-per": "{{ .Values.tag }}"}), config_map("settings"),
                      hook_pod("check", "post-upgrade", exit_code="{{ .Values.check }}"),
                      values={"tag": "a", "seed": 0, "check": 0})


@pytest.fixture
def seeds(hookrun, record):
    """Runs hookrun, and tells whether that ran the seed."""
    seen = record("Pod")

    def run(*arguments, **options):
        before = times_created(seen, "Pod", "seed")
        hookrun(*arguments, **options)
        return times_created(seen, "Pod", "seed") > before

    return run


def test_once_per_outlives_the_history_and_the_hook(hookrun, seeded, seeds):
    upgrade = ("upgrade", seeded, "--history-max", 1)
    assert seeds("install", seeded)
    assert "--rerun-hook seed" in hookrun(*upgrade).stderr
    assert not seeds(*upgrade, "--no-hooks", "--set", "tag=b")
    assert not seeds(*upgrade, "--set", "tag=a")
    assert "hookrun/once-per" in hookrun("plan", "app", seeded).stdout
    assert seeds(*upgrade, "--rerun-hook", "seed")
    assert "no hook is called sed" in hookrun(*upgrade, "--rerun-hook", "sed").stderr


def test_once_per_goes_by_the_last_run_and_a_failure_does_not_count(seeded, seeds):
    assert seeds("install", seeded)
    assert seeds("upgrade", seeded, "--set", "tag=b,seed=1", status=1)
    assert seeds("upgrade", seeded, "--set", "tag=a")
    assert seeds("upgrade", seeded, "--set", "tag=b,check=1", status=1)
    assert not seeds("upgrade", seeded, "--set", "tag=b")
    assert seeds("rollback", "app", 1)
    assert not seeds("rollback", "app", 3)


@pytest.mark.parametrize("flags", [(), ("--keep-history",)])
def test_an_uninstall_forgets_what_ran_once(hookrun, seeded, seeds, flags):
    assert seeds("install", seeded)
    hookrun("uninstall", "app", *flags)
    assert seeds("upgrade", "--install", seeded)
    assert not seeds("upgrade", seeded)


def test_once_per_counts_what_helm_ran(helm, seeded, seeds):
    assert seeds("install", seeded)
    helm("upgrade", "app", seeded, "--set", "tag=b")
    assert not seeds("upgrade", seeded, "--set", "tag=b")
    helm("rollback", "app", 1)
    assert seeds("upgrade", seeded, "--set", "tag=b")


def test_an_empty_text_says_nothing_so_the_hook_runs(seeded, seeds):
    assert seeds("install", seeded, "--set", "tag=") and seeds("upgrade", seeded, "--set", "tag=")


def test_once_per_remembers_what_a_killed_run_did(hookrun, api, make_chart, seeds):
    seed = annotate(hook_pod("seed", ALWAYS, delete="hook-succeeded"), {"hookrun/once-per": "a"})
    running = hookrun.start("install", make_chart(seed, hook_pod("slow", "post-install", run_ms="never")))
    eventually(lambda: is_running(api, "slow"))
    running.kill()
    finish(api, "slow")
    assert not seeds("upgrade", "--install", make_chart(seed, config_map("other")))


def test_a_rollback_names_the_hooks_that_ran_in_any_later_revision(hookrun, make_chart, namespace):
    chart = make_chart(annotate(hook_pod("seed", "pre-upgrade"), {"hookrun/once-per": "a"}))
    for command in ("install", "upgrade", "upgrade"):
        hookrun(command, chart)
    hookrun("rollback", "app", 2)
    assert "effects remain" not in hookrun("rollback", "app", 3).stderr
    assert "effects remain: Pod/seed" in hookrun("rollback", "app", 1).stderr


def told(api):
    return {each["name"]: each["value"] for each in api.get("Pod", "tell")["spec"]["containers"][0]["env"]}


def test_on_failure_is_told_of_the_failure_before_the_rollback(hookrun, api, make_chart, record):
    tell = needing(hook_pod("tell", "on-failure"), "ConfigMap/settings")
    hookrun("install", make_chart(tell, config_map("settings", a="1")))
    assert api.names("Pod") == []
    seen = record("Pod", "ConfigMap")
    log = "password swordfish-1234 costs $(HOME) $$\n" + "é" * 3000
    hookrun.fails("upgrade", "--rollback-on-failure", make_chart(
        tell, config_map("settings", a="2"), secret("login", password="swordfish-1234"),
        hook_pod("check", "post-upgrade", exit_code=3, log=log)))
    variables = told(api)
    failure = variables.pop("HOOKRUN_FAILURE")
    assert variables == {"HOOKRUN_OPERATION": "upgrade", "HOOKRUN_REVISION": "2",
                         "HOOKRUN_FAILED_PHASE": "post-upgrade"}
    assert "Pod/check" in failure and "swordfish" not in failure and "$$(HOME) $$$$" in failure
    assert len(failure.encode()) < 2100 and times_created(seen, "Pod", "tell") == 1
    assert seen.created("Pod", "tell") < seen.when("ConfigMap", "settings", lambda item: item["data"] == {"a": "1"})
    assert statuses(api) == ["superseded", "failed", "deployed"]


def test_an_on_failure_hook_that_fails_hides_and_stops_nothing(hookrun, api, make_chart):
    error = hookrun.fails("install", "--rollback-on-failure", make_chart(
        hook_pod("tell", "on-failure", exit_code=7), hook_pod("migrate", exit_code=3)))
    last = error[error.rindex("Error"):]
    assert last.index("Pod/migrate") < last.index("Pod/tell") and "uninstalled" in last and statuses(api) == []
    assert told(api)["HOOKRUN_FAILED_PHASE"] == "pre-install"


def test_on_failure_follows_a_failed_rollback_but_no_test_or_uninstall(hookrun, api, make_chart):
    chart = make_chart(hook_pod("tell", "on-failure"), hook_pod("bad", "pre-rollback,test,pre-delete", exit_code=1))
    hookrun("install", chart)
    hookrun.fails("test", "app")
    hookrun.fails("uninstall", "app")
    hookrun.fails("upgrade", make_chart(hook_pod("tell", "on-failure"), hook_pod("x", "pre-upgrade"),
                                        config_map("Not_A_Name")))
    assert api.names("Pod") == ["bad"]
    hookrun.fails("rollback", "app", 1)
    assert told(api)["HOOKRUN_OPERATION"] == "rollback"


def test_a_signal_is_no_failure_to_tell_of(hookrun, api, make_chart):
    running = hookrun.start("install", make_chart(hook_pod("tell", "on-failure"), hook_pod("slow", run_ms="never")))
    eventually(lambda: is_running(api, "slow"))
    running.signal(signal.SIGTERM)
    running.wait(1)
    assert api.names("Pod") == ["slow"] and statuses(api) == ["failed"]


@pytest.fixture
def start_telling(hookrun, api, make_chart):
    """Starts an upgrade that fails, and returns its arguments and process once its on-failure hook is running."""
    def start(*flags):
        hookrun("install", make_chart(config_map("settings", a="1")))
        arguments = ("upgrade", *flags, make_chart(config_map("settings", a="2"),
                                                   hook_pod("check", "post-upgrade", exit_code=3),
                                                   hook_pod("tell", "on-failure", run_ms="never")))
        running = hookrun.start(*arguments)
        eventually(lambda: is_running(api, "tell"))
        return arguments, running

    return start


@pytest.mark.parametrize("undoes", [False, True])
def test_a_kill_during_on_failure_is_resumed_and_tells_once(hookrun, api, record, start_telling, undoes):
    seen = record("Pod")
    arguments, running = start_telling(*["--rollback-on-failure"] * undoes)
    running.kill()
    assert statuses(api) == ["deployed", "failed"]
    rerun = hookrun.start(*arguments)
    rerun.wait_for("Pod/tell")
    finish(api, "tell")
    assert "Pod/check" in rerun.wait(1).stderr
    assert times_created(seen, "Pod", "tell") == times_created(seen, "Pod", "check") == 1
    assert statuses(api) == (["superseded", "failed", "deployed"] if undoes else ["deployed", "failed"])
    assert api.get("ConfigMap", "settings")["data"] == {"a": "1" if undoes else "2"}


@pytest.mark.parametrize("undoes", [False, True])
def test_sigterm_during_on_failure_keeps_the_cause_and_still_undoes(helm, api, start_telling, undoes):
    running = start_telling(*["--rollback-on-failure"] * undoes)[1]
    running.signal(signal.SIGTERM)
    error = running.wait(1).stderr
    assert "Pod/check" in error[error.rindex("Error"):] and "Pod/check" in records(api)[1]["info"]["description"]
    assert statuses(api) == (["superseded", "failed", "deployed"] if undoes else ["deployed", "failed"])
    assert api.names("Lease") == []
    helm("rollback", "app", 1)


@pytest.mark.parametrize("slow", [hook_pod("slow", run_ms="never"), deployment("slow", start_ms=3_600_000)],
                         ids=["hook", "resource"])
def test_a_timeout_on_an_object_is_shorter_than_the_flags(hookrun, namespace, make_chart, slow):
    chart = make_chart(annotate(slow, {"hookrun/timeout": "1s"}))
    assert "/slow" in hookrun.fails("install", chart, "--wait", "--timeout", "1h", timeout=60)


def test_a_timeout_on_an_object_is_longer_than_the_flags(hookrun, namespace, make_chart):
    slow = [hook_pod("slow", run_ms=1500), deployment("slow", start_ms=1500)]
    hookrun("install", make_chart(*[annotate(item, {"hookrun/timeout": "5m"}) for item in slow]), "--wait",
            "--timeout", "1s")


def test_every_operation_warns_of_an_unknown_annotation(hookrun, namespace, make_chart):
    chart = make_chart(annotate(config_map("a"), {"hookrun/wiat": "false"}))
    for arguments in (("install", chart), ("upgrade", chart), ("plan", "app", chart), ("rollback", "app"),
                      ("test", "app"), ("uninstall", "app")):
        assert hookrun(*arguments).stderr.count("hookrun/wiat; did you mean hookrun/wait?") == 1, arguments


def leaving():
    kept = annotate(config_map("kept"), {"helm.sh/resource-policy": "keep"})
    return [hook(secret("password")), hook(claim("data")), hook(kept), hook(config_map("replaced")),
            hook_pod("tidy", delete="hook-succeeded")]


def test_an_upgrade_names_leftovers_and_a_later_one_can_prune_them(hookrun, api, make_chart):
    stays = hook(config_map("stays"))
    hookrun("install", make_chart(stays, *leaving()))
    api.delete("ConfigMap", "replaced")
    api.create(config_map("replaced"))
    said = hookrun("upgrade", make_chart(stays)).stderr
    assert all(part in said for part in ("Secret/password", "PersistentVolumeClaim/data", "--prune-hooks"))
    assert not any(name in said for name in ("stays", "tidy", "replaced")) and api.get("Secret", "password")
    hookrun("upgrade", make_chart(stays), "--prune-hooks")
    assert not api.get("Secret", "password") and config_maps(api) == ["kept", "replaced", "stays"]
    assert "deletionTimestamp" not in api.get("PersistentVolumeClaim", "data")["metadata"]


@pytest.mark.parametrize("installer, prunes", [("hookrun", False), ("hookrun", True), ("helm", True)])
def test_an_uninstall_names_or_prunes_what_hooks_leave(hookrun, api, request, make_chart, installer, prunes):
    request.getfixturevalue(installer)("install", "app", make_chart(*leaving(), hook_pod("last", "post-delete")))
    said = hookrun("uninstall", "app", *["--prune-hooks"] * prunes).stderr
    left = next(line for line in said.splitlines() if "have left" in line)
    assert "PersistentVolumeClaim/data" in left and "ConfigMap/kept" in left
    assert ("Secret/password" in left) == ("Pod/last" in left) == bool(api.get("Secret", "password")) == (not prunes)
    assert "kept" in config_maps(api)
    assert "deletionTimestamp" not in api.get("PersistentVolumeClaim", "data")["metadata"]


def test_a_hook_that_another_release_ran_since_is_not_pruned(hookrun, api, make_chart):
    chart = make_chart(hook(secret("shared")))
    hookrun("install", "one", chart)
    hookrun("install", "two", chart)
    assert "shared" not in hookrun("uninstall", "one", "--prune-hooks").stderr and api.get("Secret", "shared")
