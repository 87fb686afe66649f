"""The life of a release under real webhooks and policies. None of our own features may fail it."""
import signal
import time

import pytest

from support import eventually
from support.admission import HANG, deny, inject
from support.charts import config_map, deployment, hook_job, hook_pod, service
from support.releases import config_maps, is_running, statuses

EVERY_EVENT = "pre-install,pre-upgrade,pre-rollback,pre-delete"
LOCKLESS, UNSAVED = "running without a lock", "are not saved"


@pytest.fixture
def chart(make_chart):
    return make_chart(hook_job("migrate", EVERY_EVENT, log="done"), deployment("web"), service("web"),
                      config_map("settings", round="{{ .Values.round }}"), values={"round": "first"})


@pytest.fixture
def live_through(hookrun, api, chart):
    """Installs, upgrades, rolls back and uninstalls, and gives what each warns of in the cluster."""
    def live():
        results = [hookrun("install", chart, "--wait"), hookrun("upgrade", chart, "--set", "round=second", "--wait")]
        assert api.get("ConfigMap", "settings")["data"] == {"round": "second"}
        results.append(hookrun("rollback", "app", "--wait"))
        assert api.get("ConfigMap", "settings")["data"] == {"round": "first"}
        assert statuses(api) == ["superseded", "superseded", "deployed"]
        results.append(hookrun("uninstall", "app"))
        assert statuses(api) == config_maps(api) == []
        return [[line for line in result.stderr.splitlines() if "Warning" in line and "effects remain" not in line]
                for result in results]

    return live


def assert_one_warning_each(warnings, words):
    assert all(len(each) == 1 and words in each[0] for each in warnings), warnings


def is_journal(request):
    return (request["object"] or {}).get("type", "").startswith("hookrun/")


def test_life_under_a_mutating_webhook(admission, live_through, api):
    admission.webhook(inject, mutating=True)
    assert live_through() == [[]] * 4
    assert api.names("Lease") == []


@pytest.mark.parametrize("method", ["--server-side=true", "--server-side=false"])
def test_what_a_webhook_adds_is_neither_a_change_nor_drift(hookrun, admission, chart, api, method):
    admission.webhook(inject, mutating=True)
    hookrun("install", chart, method)
    before = api.get("Deployment", "web")
    assert [each["name"] for each in before["spec"]["template"]["spec"]["containers"]] == ["sidecar", "main"]
    assert before["metadata"]["labels"]["mesh"] == "injected"
    hookrun("plan", "app", chart, "--exit-code")
    hookrun("drift", "app", "--exit-code")
    hookrun("upgrade", chart)
    assert api.get("Deployment", "web")["metadata"]["generation"] == before["metadata"]["generation"]

    api.patch("ConfigMap", "settings", {"data": {"round": "by hand"}})
    assert "sidecar" not in hookrun("drift", "app", "--exit-code", status=2).stdout


@pytest.mark.parametrize("code", [400, 404, 409, 429, 500])
def test_a_webhook_that_denies_the_lease_costs_only_the_lock(hookrun, admission, make_chart, api, code):
    admission.webhook(lambda request: deny("no leases here", code), "leases")
    assert hookrun("install", make_chart(), timeout=15).stderr.count(LOCKLESS) == 1
    assert statuses(api) == ["deployed"]


@pytest.mark.parametrize("operation", ["CREATE", "UPDATE"])
@pytest.mark.since_kubernetes(1, 30)
def test_life_under_a_policy_against_leases(admission, live_through, api, operation):
    admission.policy("false", "leases", operation)
    assert_one_warning_each(live_through(), LOCKLESS)
    assert api.names("Lease") == []


def test_life_under_a_webhook_that_denies_the_journal(admission, live_through):
    admission.webhook(lambda request: deny("no such type of Secret") if is_journal(request) else None, "secrets")
    assert_one_warning_each(live_through(), UNSAVED)


@pytest.mark.since_kubernetes(1, 30)
def test_a_policy_against_the_journal_costs_one_warning(hookrun, admission, make_chart, api):
    admission.policy("object.type == 'helm.sh/release.v1'", "secrets", "CREATE UPDATE")
    hookrun("install", make_chart(hook_pod("undo", "pre-rollback")))
    chart = make_chart(hook_pod("one", "pre-upgrade", delete="hook-succeeded"),
                       hook_pod("two", "post-upgrade", exit_code=1))
    assert hookrun.fails("upgrade", chart, "--atomic").count(UNSAVED) == 1
    assert statuses(api) == ["superseded", "failed", "deployed"]


def test_a_webhook_that_hangs_on_the_journal_costs_one_warning(hookrun, admission, chart):
    admission.webhook(lambda request: HANG if is_journal(request) else None, "secrets", timeoutSeconds=1)
    assert hookrun("install", chart).stderr.count(UNSAVED) == 1


def test_a_lease_that_a_webhook_will_not_let_go_is_left_free(hookrun, admission, make_chart):
    admission.webhook(lambda request: deny("leases are kept"), "leases", "DELETE")
    hookrun("install", make_chart())
    hookrun("upgrade", make_chart(), "--lock-timeout", "0")


def test_a_webhook_for_leases_that_is_down_costs_only_the_lock(hookrun, admission, make_chart):
    admission.webhook(lambda request: HANG, "leases", failurePolicy="Fail", timeoutSeconds=1)
    assert hookrun("install", make_chart(), timeout=15).stderr.count(LOCKLESS) == 1


def test_a_denied_object_fails_the_release_at_once_with_the_reason(hookrun, admission, chart, api):
    asked = []
    admission.webhook(lambda request: asked.append(request["dryRun"]) or deny("ask the platform team", 503), "services")
    error = hookrun.fails("install", chart).partition("Error: ")[2]
    assert "Service" in error and "ask the platform team" in error and asked.count(False) <= 1
    assert api.names("Lease") == []


def test_life_under_a_webhook_that_hangs_and_is_ignored(admission, live_through):
    admission.webhook(lambda request: HANG, "configmaps leases", failurePolicy="Ignore", timeoutSeconds=1)
    assert live_through() == [[]] * 4


def test_sigterm_does_not_wait_for_slow_writes(hookrun, admission, make_chart, api):
    running = hookrun.start("install", make_chart(hook_pod("slow", run_ms="never")))
    eventually(lambda: is_running(api, "slow"))
    admission.webhook(lambda request: HANG, "secrets leases", failurePolicy="Ignore", timeoutSeconds=10)
    running.signal(signal.SIGTERM)
    running.wait_for("Error: ", 8)
    assert "same command" in running.wait(1, timeout=30).stderr


def test_a_webhook_that_denies_dry_runs_does_not_cost_the_lock(hookrun, admission, make_chart):
    admission.webhook(lambda request: deny("no rehearsals") if request.get("dryRun") else None, "leases")
    assert "Warning" not in hookrun("install", make_chart()).stderr


def test_the_lease_grows_to_fit_writes_that_outlast_it(hookrun, admission, make_chart, api, record):
    leases = record("Lease")
    admission.webhook(lambda request: HANG, "secrets leases", failurePolicy="Ignore", timeoutSeconds=3)
    result = hookrun("install", make_chart(), "--timeout", "40s", env={"HOOKRUN_LEASE_DURATION": "4s"})
    assert statuses(api) == ["deployed"] and "Warning" not in result.stderr
    assert leases.changes(type="DELETED")[0].object["spec"]["leaseDurationSeconds"] >= 12


def test_writes_that_turn_slow_half_way_do_not_lose_the_lock(hookrun, admission, make_chart, api):
    seen = []

    def slow_from_the_hook_on(request):
        seen.append(request["kind"]["kind"])
        if "Pod" in seen and request["kind"]["kind"] == "Lease" and request["operation"] == "UPDATE":
            time.sleep(3)

    admission.webhook(slow_from_the_hook_on, "leases pods")
    chart = make_chart(hook_pod("slow", run_ms=2000), config_map("settings"))
    hookrun("install", chart, "--timeout", "40s", env={"HOOKRUN_LEASE_DURATION": "2s"})
    assert statuses(api) == ["deployed"] and "Lease" in seen[seen.index("Pod"):]
