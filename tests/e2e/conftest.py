"""The fixtures of the end-to-end tests.

Tests run in parallel on one cluster, so each keeps to its own `namespace`, and puts that name into any cluster-wide
object that it makes. These variables steer a run:

    HOOKRUN               the program under test (default: build/hookrun)
    HELM, HELM3           Helm 4.2 and Helm 3.19 (default: helm and helm3 on PATH)
    HOOKRUN_TEST_CLUSTER  the folder of a running control plane to use, instead of starting one
    HOOKRUN_TEST_PART     such as 2/3, to run only the second third of the tests, taken from all the files
"""
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
import zlib
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from support import ROOT, eventually
from support.admission import Admission
from support.api import Api, Recorder
from support.charts import resource, write_chart
from support.cluster import SCRIPTS, Cluster
from support.programs import SANITIZER_STATUS, Program
from support.proxy import FaultProxy, TcpProxy


def pytest_configure(config):
    """The first process picks the cluster's folder and clears it away. Parallel workers inherit the variables."""
    if "HOOKRUN_TEST_CLUSTER" not in os.environ:
        cluster = Cluster(tempfile.mkdtemp(prefix="hookrun-cluster-"))
        os.environ.update(HOOKRUN_TEST_CLUSTER=str(cluster.folder), HOOKRUN_TEST_CLUSTER_IS_OURS="1")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        config.add_cleanup(lambda: (cluster.control("down"), shutil.rmtree(cluster.folder, ignore_errors=True)))


def pytest_collection_modifyitems(items):
    part, parts = map(int, os.environ.get("HOOKRUN_TEST_PART", "1/1").split("/"))
    items[:] = [item for item in items if zlib.crc32(item.nodeid.encode()) % parts == part - 1]


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_node") and os.environ.get("LAB_NODE") != "real":
        check = subprocess.run([SCRIPTS / "with-real-node", "--check"], capture_output=True, text=True)
        pytest.skip(check.stdout.strip() or "runs under tests/cluster/with-real-node, as in scripts/test real-node")


@pytest.fixture(autouse=True)
def skip_on_older_kubernetes(request):
    marker = request.node.get_closest_marker("since_kubernetes")
    if marker and int(Api(request.getfixturevalue("cluster")).request("GET", "/version")["minor"]) < marker.args[1]:
        pytest.skip("needs Kubernetes {}.{}".format(*marker.args))


@pytest.fixture(scope="session")
def cluster():
    cluster = Cluster(os.environ["HOOKRUN_TEST_CLUSTER"])
    cluster.start_once()
    return cluster


@pytest.fixture
def own_cluster(environment, tmp_path_factory):
    """A cluster for this test alone, which may stop its API server. It takes seconds to start. Work in "default"."""
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    cluster.control("up")
    environment["KUBECONFIG"] = cluster.kubeconfig
    yield cluster
    cluster.control("down")


@pytest.fixture
def environment(tmp_path_factory):
    """All the variables that the test's programs get. Nothing of the user's is in reach, least of all a cluster."""
    home = tmp_path_factory.mktemp("home")
    return {
        **{name: os.environ[name] for name in ("PATH", "TMPDIR") if name in os.environ},
        "HOME": home, "KUBECONFIG": home / "no-kubeconfig", "LANG": "C.UTF-8", "TZ": "UTC",
        **{f"HELM_{name.upper()}_HOME": home / name for name in ("cache", "config", "data")},
        "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
        "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
    }


@pytest.fixture
def namespace(cluster, environment):
    """A new namespace. Asking for it points the test's programs at the cluster, and at this namespace."""
    name = f"test-{uuid.uuid4().hex[:10]}"
    api = Api(cluster, name)
    api.create(resource("v1", "Namespace", name))
    environment.update(KUBECONFIG=cluster.kubeconfig, HELM_NAMESPACE=name)
    eventually(lambda: api.get("ServiceAccount", "default"))  # pods are refused until it exists
    yield name
    if "HOOKRUN_TEST_CLUSTER_IS_OURS" not in os.environ and api.get("Namespace", name):
        api.delete("Namespace", name)


@pytest.fixture
def api(cluster, namespace):
    return Api(cluster, namespace)


@pytest.fixture
def program(environment, tmp_path, tmp_path_factory):
    """program("kubectl") is a runner that works in tmp_path. What it leaves running is killed after the test."""
    def make(name):
        path = shutil.which(name) or pytest.fail(f"cannot run {name}; scripts/test builds or gets it")
        runner = Program(Path(path).absolute(), environment, tmp_path, tmp_path_factory.mktemp("output"))
        return stack.enter_context(closing(runner))

    with ExitStack() as stack:
        yield make


@pytest.fixture
def hookrun(program):
    return program(os.environ.get("HOOKRUN", str(ROOT / "build" / "hookrun")))


@pytest.fixture
def helm(program):
    return program(os.environ.get("HELM", "helm"))


@pytest.fixture
def helm3(program):
    return program(os.environ.get("HELM3", "helm3"))


@pytest.fixture
def make_chart(tmp_path):
    """make_chart(*objects, name="app", files={...}, values={...}, **chart_yaml) writes a chart, and gives its path."""
    return lambda *objects, name="app", **options: write_chart(tmp_path / name, objects, **options)


@pytest.fixture
def record(api):
    """record("Job", "Pod") starts a Recorder."""
    with ExitStack() as stack:
        yield lambda *kinds: stack.enter_context(closing(Recorder(api, kinds)))


@pytest.fixture
def limited_kubeconfig(api, tmp_path_factory):
    """limited_kubeconfig(allow("secrets", "get list"), ...) gives the kubeconfig of an account with only those rights.
    `port` leads it through a proxy."""
    def make(*rules, cluster_rules=(), port=None):
        token = api.make_account(f"limited-{uuid.uuid4().hex[:6]}", rules, cluster_rules)
        return api.cluster.write_kubeconfig(tmp_path_factory.mktemp("limited") / "kubeconfig", port, {"token": token})

    return make


@pytest.fixture
def admission(api):
    """Adds webhooks and policies to the test's namespace."""
    with closing(Admission(api)) as admission:
        yield admission


@pytest.fixture
def proxy(cluster, namespace, tmp_path_factory):
    """A FaultProxy. Pass --kubeconfig proxy.kubeconfig to go through it."""
    with closing(FaultProxy(cluster, tmp_path_factory.mktemp("proxy") / "kubeconfig")) as proxy:
        yield proxy


@pytest.fixture
def tcp_proxy(cluster, namespace, tmp_path_factory):
    with closing(TcpProxy(cluster, tmp_path_factory.mktemp("proxy") / "kubeconfig")) as proxy:
        yield proxy
