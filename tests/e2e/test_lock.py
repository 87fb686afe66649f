"""One run at a time for each release."""
import os
import signal
import threading
import time
from datetime import datetime

import pytest

from support import eventually
from support.api import allow
from support.charts import config_map, hook_pod, resource
from support.proxy import answer, first, hold
from support.releases import SHORT_LEASE, config_maps, finish, has_ended, is_running, records, statuses

LEASE = "sh.hookrun.v1.app"


def slow_chart(make_chart):
    return make_chart(hook_pod("slow", run_ms="never"), config_map("one"))


def foreign_lease(renewed, seconds):
    return resource("coordination.k8s.io/v1", "Lease", LEASE, spec={
        "holderIdentity": "somebody else", "leaseDurationSeconds": seconds, "renewTime": f"{renewed}T00:00:00.000000Z"})


def test_eight_upgrades_started_together_all_succeed_in_turn(hookrun, api, make_chart, record):
    name = "hook-{{ .Release.Revision }}"
    chart = make_chart(hook_pod(name, "pre-upgrade", run_ms=100), config_map("one", run="{{ .Values.run }}"))
    hookrun("install", chart)
    seen = record("Pod")
    for running in [hookrun.start("upgrade", chart, "--set", f"run={n}") for n in range(8)]:
        running.wait()
    assert statuses(api) == ["superseded"] * 8 + ["deployed"]
    assert sorted(each["config"]["run"] for each in records(api)[1:]) == list(range(8))
    for revision in range(2, 9):
        assert seen.when("Pod", f"hook-{revision}", has_ended) < seen.created("Pod", f"hook-{revision + 1}")


def test_first_installs_that_race_to_create_the_namespace_queue_too(hookrun, api, make_chart, namespace):
    chart, name = make_chart(config_map("one")), f"{namespace}-new"
    for running in [hookrun.start("upgrade", "-i", chart, "-n", name, "--create-namespace") for _ in range(4)]:
        running.wait()
    api.namespace = name
    assert statuses(api) == ["superseded"] * 3 + ["deployed"]
    api.delete("Namespace", name)


def test_a_second_run_names_the_holder_and_waits_no_longer_than_asked(hookrun, api, make_chart):
    holder = hookrun.start("install", slow_chart(make_chart))
    eventually(lambda: is_running(api, "slow"))
    assert api.get("Lease", LEASE)["spec"]["leaseDurationSeconds"] == 15
    error = hookrun.fails("uninstall", "app", "--lock-timeout", "300ms")
    assert f"process {holder.process.pid}" in error and "--lock-timeout" in error

    cancelled = hookrun.start("uninstall", "app")
    cancelled.wait_for("is locked by")
    cancelled.signal(signal.SIGINT)
    cancelled.wait(1)
    assert statuses(api) == ["pending-install"] and api.get("Lease", LEASE)


def test_the_time_that_a_holder_writes_is_not_trusted(hookrun, api, make_chart):
    api.create(foreign_lease("2001-01-01", 60))
    assert "somebody else" in hookrun.fails("install", make_chart(), "--lock-timeout", "1s")
    api.delete("Lease", LEASE)
    api.create(foreign_lease("2101-01-01", 1))
    hookrun("install", make_chart())


def test_a_holder_that_died_long_ago_costs_no_wait(hookrun, api, make_chart):
    api.create(foreign_lease("2001-01-01", 1))
    written = api.clock()
    eventually(lambda: api.clock() >= written + 2)
    hookrun("install", make_chart(), "--lock-timeout", "0")


def test_the_lock_is_renewed_while_standard_error_is_blocked(hookrun, api, make_chart):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    try:
        while os.write(writer, b"x" * 4096):
            pass
    except BlockingIOError:
        os.set_blocking(writer, True)
    running = hookrun.start("install", make_chart(config_map("one")), stderr=writer, env=SHORT_LEASE)
    os.close(writer)
    versions = set()
    eventually(lambda: versions.add((api.get("Lease", LEASE) or {}).get("spec", {}).get("renewTime")) or
               len(versions) > 4)
    with open(reader, "rb") as output:
        output.read()
    running.wait()


def test_the_lock_is_renewed_after_its_connection_dies_without_a_word(hookrun, api, make_chart, tcp_proxy):
    def renewed():
        return api.get("Lease", LEASE)["spec"]["renewTime"]

    hookrun.start("install", slow_chart(make_chart), "--kubeconfig", tcp_proxy.kubeconfig,
                  env={"HOOKRUN_LEASE_DURATION": "7s"})
    eventually(lambda: is_running(api, "slow"))
    first = renewed()
    eventually(lambda: renewed() != first)
    tcp_proxy.silence_all()
    seen = set()
    eventually(lambda: seen.add(renewed()) or len(seen) > 2)  # one renewal may have been on its way


def is_renewal(request):
    return request.is_write and request.method == "PUT" and "/leases" in request.path


def hold_back_renewals(hookrun, api, make_chart, proxy, status=503, flags=()):
    """Starts an install whose renewals fail from its hook on, and returns once its writes have paused."""
    outage = threading.Event()
    proxy.rule = lambda request: answer(status) if outage.is_set() and is_renewal(request) else None
    running = hookrun.start("install", slow_chart(make_chart), "--kubeconfig", proxy.kubeconfig, *flags,
                            env=SHORT_LEASE)
    eventually(lambda: is_running(api, "slow"))
    outage.set()
    await_expiry(api)
    finish(api, "slow")
    running.wait_for("nothing is written until")
    assert config_maps(api) == []
    return running, outage


def await_expiry(api):
    def has_expired():
        spec = api.get("Lease", LEASE)["spec"]
        renewed = datetime.fromisoformat(spec["renewTime"].replace("Z", "+00:00"))
        return time.time() > renewed.timestamp() + spec["leaseDurationSeconds"]

    eventually(has_expired)


@pytest.mark.parametrize("status", [503, 403, 422])
def test_a_run_that_cannot_renew_pauses_and_goes_on_if_still_the_holder(hookrun, api, make_chart, proxy, status):
    running, outage = hold_back_renewals(hookrun, api, make_chart, proxy, status)
    outage.clear()
    running.wait()
    assert statuses(api) == ["deployed"] and api.names("Lease") == []


def test_a_run_that_lost_the_lock_writes_nothing_more(hookrun, api, make_chart, proxy):
    running, outage = hold_back_renewals(hookrun, api, make_chart, proxy)
    api.patch("Lease", LEASE, {"spec": {"holderIdentity": "somebody else"}})
    before = len(proxy.requests)
    outage.clear()
    stderr = running.wait(1).stderr
    assert "lock is lost" in stderr and "taken by somebody else" in stderr and "perhaps Helm" not in stderr
    assert not [request for request in proxy.requests[before:] if request.is_write and "/leases" not in request.path]
    assert api.get("Lease", LEASE)["spec"]["holderIdentity"] == "somebody else"


def test_a_lock_that_cannot_be_renewed_is_lost_and_nobody_else_is_blamed(hookrun, api, make_chart, proxy):
    running, _ = hold_back_renewals(hookrun, api, make_chart, proxy, 403, ("--timeout", "6s", "--hook-timeout", "1m"))
    stderr = running.wait(1).stderr
    assert "it could not be renewed" in stderr and "injected: Forbidden" in stderr
    assert "perhaps" not in stderr and "taken by" not in stderr and config_maps(api) == []


@pytest.mark.parametrize("matches", [is_renewal, lambda request: request.method == "PUT"], ids=["real", "rehearsed"])
def test_one_refused_renewal_does_not_let_a_second_run_in(hookrun, api, make_chart, proxy, matches):
    proxy.rule = first(1, matches, answer(403))
    holder = hookrun.start("install", slow_chart(make_chart), "--kubeconfig", proxy.kubeconfig,
                           env={"HOOKRUN_LEASE_DURATION": "4s"})
    eventually(lambda: any(is_renewal(request) and request.status == 200 for request in proxy.requests))
    assert "still locked" in hookrun.fails("uninstall", "app", "--lock-timeout", "5s")
    finish(api, "slow")
    assert "without a lock" not in holder.wait().stderr


def test_a_user_who_may_not_renew_runs_without_the_lock(hookrun, api, make_chart, limited_kubeconfig):
    env = {"KUBECONFIG": limited_kubeconfig(allow("secrets"), allow("leases", "get create delete"))}
    assert hookrun("install", make_chart(), env=env).stderr.count("without a lock") == 1
    assert api.names("Lease") == []


def test_a_cluster_that_serves_no_leases_costs_only_the_lock(hookrun, make_chart, proxy):
    proxy.rule = lambda request: answer(404, body=b"404 page not found") if "/leases" in request.path else None
    assert hookrun("install", make_chart(), "--kubeconfig", proxy.kubeconfig).stderr.count("without a lock") == 1


SLEEPING_MACHINE = r"""
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = syscall(SYS_clock_gettime, clock, now);
    if ((clock == CLOCK_BOOTTIME || clock == CLOCK_REALTIME) && access("slept", F_OK) == 0)
        now->tv_sec += 3600;
    return result;
}
"""


def test_the_lock_is_not_trusted_after_the_machine_has_slept(hookrun, program, api, make_chart, proxy, tmp_path):
    if hookrun.is_static:
        pytest.skip("the clock is moved by LD_PRELOAD, which a static program ignores")
    program("cc")("-shared", "-fPIC", "-o", "sleep.so", "-xc", "-", input=SLEEPING_MACHINE)
    awake = threading.Event()
    proxy.rule = lambda request: hold(awake) if is_renewal(request) else None
    running = hookrun.start("install", slow_chart(make_chart), "--kubeconfig", proxy.kubeconfig, env={
        "HOOKRUN_LEASE_DURATION": "10m", "LD_PRELOAD": tmp_path / "sleep.so",
        "ASAN_OPTIONS": f"{hookrun.environment['ASAN_OPTIONS']}:verify_asan_link_order=0"})
    eventually(lambda: is_running(api, "slow"))
    (tmp_path / "slept").touch()
    finish(api, "slow")
    running.wait_for("nothing is written until")
    assert config_maps(api) == []
    awake.set()
    running.wait(timeout=60)


@pytest.mark.parametrize("fault", [answer(504, after_forwarding=True), answer(409)], ids=["unconfirmed", "contended"])
def test_nobody_is_blamed_for_a_record_that_only_we_wrote(hookrun, make_chart, proxy, fault):
    proxy.rule = lambda request: fault if request.method == "PUT" and "/secrets" in request.path else None
    stderr = hookrun.fails("install", make_chart(), "--timeout", "2s", "--kubeconfig", proxy.kubeconfig)
    assert "storing revision 1" in stderr and "something else" not in stderr


def test_a_record_that_changed_meanwhile_is_not_overwritten(hookrun, api, make_chart):
    running = hookrun.start("install", slow_chart(make_chart))
    eventually(lambda: is_running(api, "slow"))
    api.patch("Secret", "sh.helm.release.v1.app.v1", {"metadata": {"labels": {"touched": "yes"}}})
    finish(api, "slow")
    assert "something else" in running.wait(1).stderr
    assert records(api)[0]["labels"]["touched"] == "yes"


def test_without_a_lease_a_pending_revision_is_refused_by_everyone(hookrun, api, make_chart, limited_kubeconfig):
    chart, limited = slow_chart(make_chart), limited_kubeconfig(allow("secrets configmaps pods pods/log"))
    running = hookrun.start("install", chart, "--kubeconfig", limited)
    eventually(lambda: is_running(api, "slow"))
    running.kill()
    finish(api, "slow")
    assert "--force-pending" in hookrun.fails("install", chart, "--kubeconfig", limited)
    assert "--force-pending" in hookrun.fails("install", chart)
    hookrun("install", chart, "--kubeconfig", limited, "--force-pending")
    assert statuses(api) == ["deployed"]


def test_a_lease_that_may_not_be_deleted_is_left_free(hookrun, api, make_chart, limited_kubeconfig):
    env = {"KUBECONFIG": limited_kubeconfig(allow("secrets"), allow("leases", "get create update"))}
    hookrun("install", make_chart(), env=env)
    hookrun("upgrade", make_chart(), "--lock-timeout", "0", env=env)
