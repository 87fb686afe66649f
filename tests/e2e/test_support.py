"""The tests' own instruments, tried with Helm and kubectl: one that was broken would let other tests pass in vain."""
import threading

import pytest

from support import eventually
from support.api import allow, has_condition
from support.charts import claim, config_map, crd, deployment, hook_job, hook_pod, resource, service
from support.proxy import answer, cut_after, cut_before, end_watch, first, forward, hold, stall


@pytest.fixture
def kubectl(program, namespace):
    runner = program("kubectl")
    return lambda kubeconfig, *arguments: runner.start("--kubeconfig", kubeconfig, "-n", namespace, *arguments)


def test_recorder_sees_helms_order_through_the_proxy(helm, make_chart, record, proxy):
    recorder = record("Job", "Pod", "Deployment")
    chart = make_chart(hook_job("first", weight=1, run_ms=100), hook_pod("second", weight=2, delete="hook-succeeded"),
                       deployment("web"), service("web", "LoadBalancer"), claim("data"))
    helm("install", "app", chart, "--wait", "--kubeconfig", proxy.kubeconfig)

    finished = recorder.when("Job", "first", lambda job: has_condition(job, "Complete"))
    assert finished < recorder.created("Pod", "second") < recorder.deleted("Pod", "second")
    assert recorder.deleted("Pod", "second") < recorder.created("Deployment", "web")
    assert any(request.is_watch and request.status == 200 for request in proxy.requests)


@pytest.mark.parametrize("action, status, stored", [
    (answer(403), 1, False), (answer(403, after_forwarding=True), 1, True), (cut_before(), 1, False),
    (cut_after(), 1, True), (forward(), 0, True), (hold(0.1), 0, True)])
def test_faults_on_a_write(kubectl, api, proxy, action, status, stored):
    proxy.rule = first(1, lambda request: request.is_write, action)
    kubectl(proxy.kubeconfig, "create", "configmap", "one").wait(status)
    assert bool(api.get("ConfigMap", "one")) == stored


def test_a_held_write_waits(kubectl, api, proxy):
    gate = threading.Event()
    proxy.rule = lambda request: request.is_write and hold(gate)
    running = kubectl(proxy.kubeconfig, "create", "configmap", "one")
    eventually(lambda: any(request.is_write for request in proxy.requests))
    assert not api.get("ConfigMap", "one")
    gate.set()
    running.wait()


def test_faults_on_a_watch(kubectl, api, proxy):
    api.create(config_map("one"))
    watch = ("get", "--raw", f"{api.path('ConfigMap')}?watch=1&resourceVersion=0")
    proxy.rule = lambda request: request.is_watch and end_watch(1, status=410)
    lines = kubectl(proxy.kubeconfig, *watch).wait().stdout.splitlines()
    assert len(lines) == 2 and '"ADDED"' in lines[0] and '"Expired"' in lines[1]

    proxy.rule = lambda request: request.is_watch and stall(1)
    running = kubectl(proxy.kubeconfig, *watch)
    eventually(lambda: running.stdout)
    api.create(config_map("unseen"))
    proxy.cut_all()
    assert "unseen" not in running.wait(1).stdout


def test_tcp_proxy_cuts_a_watch(kubectl, api, tcp_proxy):
    tcp_proxy.delay = 0.01
    kubectl(tcp_proxy.kubeconfig, "get", "--raw", "/version").wait()
    tcp_proxy.cut_after = 0.5
    kubectl(tcp_proxy.kubeconfig, "get", "--raw", f"{api.path('ConfigMap')}?watch=1").wait(1)


def test_a_limited_account_stays_limited_behind_the_proxy(kubectl, limited_kubeconfig, proxy):
    kubeconfig = limited_kubeconfig(allow("configmaps", "list"), port=proxy.port)
    kubectl(kubeconfig, "get", "configmaps").wait()
    assert "forbidden" in kubectl(kubeconfig, "get", "secrets").wait(1).stderr


def test_custom_kinds_are_discovered(api, namespace):
    group = f"{namespace}.example.com"
    definition = api.create(crd("Widget", group))
    api.create(resource(f"{group}/v1", "Widget", "one"))
    api.patch(f"Widget.{group}", "one", {"status": {"size": 3}}, "status")
    assert api.get(f"Widget.{group}", "one")["status"] == {"size": 3}
    api.delete("CustomResourceDefinition", definition["metadata"]["name"])


@pytest.mark.parametrize("script", ["kill -SEGV $$", "echo '==1==ERROR: LeakSanitizer: detected leaks' >&2"])
def test_a_crash_is_never_an_expected_failure(program, script):
    shell = program("sh")
    with pytest.raises(AssertionError, match="crashed"):
        shell("-c", script, status=None)
    shell.started.clear()


@pytest.mark.real_node
def test_the_real_node_runs_containers(helm, kubectl, make_chart, cluster):
    helm("install", "app", make_chart(hook_pod("sum", command="echo $((6 * 7))")))
    assert kubectl(cluster.kubeconfig, "logs", "sum").wait().stdout == "42\n"
