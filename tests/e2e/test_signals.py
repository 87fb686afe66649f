"""SIGTERM while the cluster is silent or slow. A CI runner follows it with SIGKILL within seconds."""
import signal
import threading
import time

import pytest

from support import eventually
from support.charts import config_map, hook_pod
from support.proxy import hold
from support.releases import SHORT_LEASE, finish, is_running, statuses

PROMISED = 8


def never_answer(exchange):
    exchange.close_connection = True
    exchange.rfile.read(1)


def terminate(running):
    running.signal(signal.SIGTERM)
    running.wait_for("Error: ", PROMISED)  # its last act; a sanitizer's check at exit may take seconds more
    return running.wait(1, timeout=30).stderr.partition("Error: ")[2]


def silence_from(proxy, begins, covers=lambda request: True):
    """Gives an event that is set once the first request has gone unanswered."""
    silent = threading.Event()

    def rule(request):
        if begins(request):
            silent.set()
        return never_answer if silent.is_set() and covers(request) else None

    proxy.rule = rule
    return silent


def writes(word):
    return lambda request: request.is_write and word in request.path


@pytest.fixture
def upgrade(hookrun, make_chart, proxy):
    """Installs, and gives the arguments of an upgrade through the proxy."""
    hookrun("install", make_chart(config_map("settings", a="1"), hook_pod("back", "pre-rollback", run_ms="never")))
    return "upgrade", make_chart(config_map("settings", a="2")), "--kubeconfig", proxy.kubeconfig


@pytest.mark.parametrize("begins", [lambda request: True, lambda request: "/secrets" in request.path],
                         ids=["from the start", "with the lock held"])
def test_before_anything_is_written(hookrun, api, proxy, upgrade, begins):
    silent = silence_from(proxy, begins)
    running = hookrun.start(*upgrade)
    eventually(silent.is_set)
    assert "interrupted" in terminate(running)
    assert statuses(api) == ["deployed"]


@pytest.mark.parametrize("flags", [(), ("--atomic", "--cleanup-on-fail")], ids=str)
@pytest.mark.parametrize("covers", [lambda request: True, lambda request: request.is_write], ids=["all", "writes"])
def test_a_revision_that_is_left_pending_is_named_and_resumed(hookrun, api, proxy, upgrade, covers, flags):
    silent = silence_from(proxy, writes("/configmaps"), covers)
    running = hookrun.start(*upgrade, *flags, env=SHORT_LEASE)
    eventually(silent.is_set)
    error = terminate(running)
    assert statuses(api) == ["deployed", "pending-upgrade"]
    assert "same command" in error and "rolled back" not in error and "Helm" not in error
    proxy.rule = lambda request: None
    hookrun(*upgrade, *flags)
    assert statuses(api) == ["superseded", "deployed"]


def test_one_write_that_hangs_leaves_time_to_record_the_failure(hookrun, api, proxy, upgrade):
    silent = silence_from(proxy, writes("/configmaps"), writes("/configmaps"))
    running = hookrun.start(*upgrade)
    eventually(silent.is_set)
    terminate(running)
    assert statuses(api) == ["deployed", "failed"] and api.names("Lease") == []


def test_while_a_hook_runs_and_the_connection_is_dead(hookrun, api, make_chart, tcp_proxy):
    running = hookrun.start("install", make_chart(hook_pod("slow", run_ms="never")), "--atomic",
                            "--kubeconfig", tcp_proxy.kubeconfig)
    eventually(lambda: is_running(api, "slow"))
    tcp_proxy.delay = 600
    assert "same command" in terminate(running)


def start_rolling_back(hookrun, api, make_chart, proxy):
    chart = make_chart(config_map("settings", a="2"), hook_pod("bad", "post-upgrade", exit_code=1))
    running = hookrun.start("upgrade", chart, "--atomic", "--kubeconfig", proxy.kubeconfig)
    eventually(lambda: is_running(api, "back"))
    return running


def test_a_rollback_is_given_up_when_the_cluster_is_silent(hookrun, api, make_chart, proxy, upgrade):
    running = start_rolling_back(hookrun, api, make_chart, proxy)
    proxy.rule = lambda request: never_answer
    assert "has been rolled back" not in terminate(running)


def test_a_rollback_that_makes_progress_takes_its_time(hookrun, api, make_chart, proxy, upgrade):
    running = start_rolling_back(hookrun, api, make_chart, proxy)
    proxy.rule = lambda request: hold(1) if request.is_write else None
    running.signal(signal.SIGTERM)
    limit = time.monotonic() + PROMISED
    eventually(lambda: proxy.requests[-1].time > limit)
    finish(api, "back")
    assert "has been rolled back" in running.wait(1).stderr
    assert api.get("ConfigMap", "settings")["data"] == {"a": "1"} and statuses(api)[-1] == "deployed"
