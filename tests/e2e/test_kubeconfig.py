"""Every way to name a cluster and to log in to it, and what is said when one does not work."""
import json
import shutil
import socket
import subprocess
import sys
from contextlib import closing

import pytest
import yaml

from support.api import allow
from support.charts import config_map, hook_pod, write_files
from support.proxy import answer, first
from support.tunnels import Tunnel

PLUGIN = f"""#!{sys.executable}
import json, os, pathlib, sys
folder = pathlib.Path(__file__).parent
with open(folder / "runs", "a") as runs:
    info = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
    print(json.dumps({{"info": info, "arguments": sys.argv[1:], "region": os.environ["REGION"]}}), file=runs)
statuses = json.loads((folder / "statuses").read_text())
status = statuses[min(len((folder / "runs").read_text().splitlines()), len(statuses)) - 1]
print("plugin speaking", file=sys.stderr)
print(json.dumps({{"apiVersion": info["apiVersion"], "kind": "ExecCredential", "status": status}}))
"""


@pytest.fixture
def folder(cluster, namespace, environment, tmp_path):
    """Holds the kubeconfig that the programs use, and the cluster's certificates. It is not their working folder."""
    folder = tmp_path / "my kubé"
    folder.mkdir()
    for name in ("ca.crt", "admin.crt", "admin.key"):
        shutil.copy(cluster.folder / name, folder)
    environment["KUBECONFIG"] = folder / "config"
    return folder


@pytest.fixture
def configure(cluster, folder):
    """configure(user, **cluster) writes the kubeconfig, by default the admin's. None drops a cluster's setting."""
    def write(user=None, **settings):
        settings = {"server": f"https://127.0.0.1:{cluster.port}", "certificate_authority": "ca.crt", **settings}
        config = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test", "cluster": {key.replace("_", "-"): value for key, value in settings.items()
                                                      if value is not None}}],
            "users": [{"name": "test", "user": admin() if user is None else user}]}
        write_files(folder, {"config": config})
        return config

    return write


@pytest.fixture
def token(api):
    return api.make_account("deployer", [allow()])


@pytest.fixture
def plugin(folder):
    """plugin(status, ...) gives the user whose plugin prints these in turn, and the last one from then on."""
    def make(*statuses, version="v1", **settings):
        write_files(folder, {"plugin": PLUGIN, "statuses": json.dumps(statuses)})
        (folder / "plugin").chmod(0o700)
        return {"exec": {"apiVersion": f"client.authentication.k8s.io/{version}", "command": "./plugin",
                         "args": ["a b", "$HOME"], "env": [{"name": "REGION", "value": "north"}],
                         "interactiveMode": "IfAvailable", **settings}}

    return make


@pytest.fixture
def tunnel(cluster, tmp_path):
    with closing(Tunnel(cluster, tmp_path / "unused")) as tunnel:
        yield tunnel


def admin(**more):
    return {"client-certificate": "admin.crt", "client-key": "admin.key", **more}


def runs_of_plugin(folder):
    return [json.loads(line) for line in (folder / "runs").read_text().splitlines()]


def assert_one_line(stderr, *parts):
    assert len(stderr.splitlines()) == 1 and all(part in stderr for part in parts), stderr


def test_files_as_people_save_them(hookrun, configure, folder):
    config = configure()
    text = yaml.safe_dump(config)
    for contents in (text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16"), text.rstrip().encode(),
                     json.dumps(config, indent="\t").encode()):
        (folder / "config").write_bytes(contents)
        hookrun("list")


def test_merged_files_and_the_contexts_namespace(hookrun, configure, folder, api, make_chart, tmp_path):
    configure()
    contexts = [{"name": "other", "context": {"cluster": "test", "user": "test", "namespace": api.namespace}}]
    write_files(tmp_path, {"first": {"current-context": "other", "contexts": contexts}})
    hookrun("install", make_chart(config_map("settings")),
            env={"KUBECONFIG": f"{tmp_path}/absent:{tmp_path}/first::{folder}/config", "HELM_NAMESPACE": None})
    assert api.get("ConfigMap", "settings")


def test_default_file(hookrun, cluster, environment):
    write_files(environment["HOME"], {".kube/config": cluster.kubeconfig.read_text()})
    hookrun("list", env={"KUBECONFIG": None})


def test_flags_alone(hookrun, cluster, folder, token):
    flags = ("list", "--kube-apiserver", f"https://127.0.0.1:{cluster.port}", "--kube-token", token)
    hookrun(*flags, "--kube-ca-file", folder / "ca.crt")
    hookrun(*flags, "--kube-insecure-skip-tls-verify")
    hookrun(*flags, env={"SSL_CERT_FILE": folder / "ca.crt"})
    assert_one_line(hookrun.fails(*flags), "cannot trust the cluster", "certificate authority")


def test_server_name(hookrun, configure):
    configure(tls_server_name="localhost")
    hookrun("list")
    assert_one_line(hookrun.fails("list", "--kube-tls-server-name", "other.invalid"), "cannot trust", "other.invalid")


def test_server_with_a_path(hookrun, configure, proxy):
    def strip_prefix(request):
        if not request.target.startswith("/clusters/c1/"):
            return answer(404)
        request.target = request.target.removeprefix("/clusters/c1")

    proxy.rule = strip_prefix
    configure(server=f"https://127.0.0.1:{proxy.port}/clusters/c1/")
    hookrun("list")


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_proxy_url(hookrun, configure, tunnel, scheme):
    configure(server="https://cluster.invalid:6443", tls_server_name="localhost",
              proxy_url=f"{scheme}://127.0.0.1:{tunnel.port}")
    hookrun("list", env={"NO_PROXY": "*"})
    assert set(tunnel.targets) == {"cluster.invalid:6443"}


def test_proxy_variables_spare_loopback(hookrun, configure, tunnel):
    variables = {"HTTPS_PROXY": f"http://127.0.0.1:{tunnel.port}", "NO_PROXY": "localhost"}
    configure()
    hookrun("list", env=variables)
    assert not tunnel.targets
    configure(server="https://cluster.invalid", tls_server_name="localhost")
    hookrun("list", env=variables)
    assert set(tunnel.targets) == {"cluster.invalid:443"}


def test_impersonation(hookrun, configure, api, token):
    configure(admin(**{"as": f"system:serviceaccount:{api.namespace}:deployer"}))
    hookrun("list")
    assert_one_line(hookrun.fails("list", "--kube-as-user", "nobody"), 'User "nobody" cannot list', "403")
    hookrun("list", "--kube-as-user", "nobody", "--kube-as-group", "idlers", "--kube-as-group", "system:masters")
    assert "line break" in hookrun.fails("list", "--kube-as-user", "nobody\nImpersonate-Group: system:masters")


def test_token_file_is_read_again_when_its_token_expires(hookrun, configure, folder, token, proxy):
    def rotate(request):
        if request.headers["Authorization"] == "Bearer expired":
            (folder / "token").write_text(f"{token}\r\n")

    proxy.rule = rotate
    (folder / "token").write_text("expired")
    configure({"tokenFile": "token"}, server=f"https://127.0.0.1:{proxy.port}")
    hookrun("list")
    assert proxy.requests[0].status == 401


def test_plugin_runs_once_and_is_told_of_the_cluster(hookrun, configure, folder, plugin, token, make_chart, cluster):
    configure(plugin({"token": token}, provideClusterInfo=True),
              extensions=[{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "shop"}}])
    assert "plugin speaking" in hookrun("install", make_chart(config_map("settings"))).stderr
    [run] = runs_of_plugin(folder)
    assert (run["arguments"], run["region"], run["info"]["spec"]["interactive"]) == (["a b", "$HOME"], "north", False)
    described = run["info"]["spec"]["cluster"]
    assert (described["server"], described["config"]) == (f"https://127.0.0.1:{cluster.port}", {"audience": "shop"})
    assert described["certificate-authority-data"].startswith("LS0t")


def test_plugin_gives_a_certificate(hookrun, configure, folder, plugin):
    configure(plugin({"clientCertificateData": (folder / "admin.crt").read_text(),
                      "clientKeyData": (folder / "admin.key").read_text()}, version="v1beta1"))
    hookrun("list")


def test_plugin_runs_again_after_a_401(hookrun, configure, folder, plugin, token, proxy, make_chart, api):
    proxy.rule = first(1, lambda request: request.is_write and "/configmaps/" in request.path, answer(401))
    configure(plugin({"token": "revoked"}, {"token": token}), server=f"https://127.0.0.1:{proxy.port}")
    hookrun("install", make_chart(config_map("settings")))
    assert len(runs_of_plugin(folder)) == 3 and api.get("ConfigMap", "settings")


def test_plugin_runs_again_when_its_token_expires(hookrun, configure, folder, plugin, token, make_chart):
    configure(plugin({"token": token, "expirationTimestamp": "2001-01-01T00:00:00Z"}, {"token": token}))
    hookrun("install", make_chart(hook_pod("slow", run_ms=1200)))
    assert len(runs_of_plugin(folder)) == 2


def test_plugin_that_fails(hookrun, configure, plugin):
    configure(plugin({}))
    assert "the credential plugin" in hookrun.fails("list")


def test_server_that_is_not_kubernetes(hookrun, configure, proxy, make_chart):
    proxy.rule = lambda request: answer(200, body=b"<html>Welcome</html>")
    configure(server=f"https://127.0.0.1:{proxy.port}")
    assert_one_line(hookrun.fails("list"), "not a Kubernetes object")
    assert_one_line(hookrun.fails("template", make_chart(), "--dry-run=server"), "Kubernetes")


def test_in_a_pod(program, hookrun, cluster, api, folder, token, make_chart):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    write_files(folder, {"token": token, "namespace": api.namespace})
    script = 'mount -t tmpfs none /var/run && mkdir -p "${0%/*}" && ln -s "$1" "$0" && shift && exec "$@"'
    in_pod = ("-rm", "sh", "-c", script, "/var/run/secrets/kubernetes.io/serviceaccount", folder, hookrun.path)
    variables = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": cluster.port,
                 "HELM_NAMESPACE": None}
    program("unshare")(*in_pod, "install", make_chart(config_map("settings")), env=variables)
    assert api.get("ConfigMap", "settings")
    assert "cannot impersonate" in program("unshare").fails(*in_pod, "list", "--kube-as-user", "x", env=variables)


def test_no_kubeconfig(hookrun, tmp_path):
    assert_one_line(hookrun.fails("list"), "no kubeconfig found", "--kubeconfig")
    assert_one_line(hookrun.fails("list", "--kubeconfig", tmp_path / "absent"), f"{tmp_path}/absent")


def test_unreachable_server_or_proxy(hookrun, configure):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        configure(server=f"https://{address}")
        assert_one_line(hookrun.fails("list"), f"unreachable at https://{address}: Connection refused", '"test"')
        configure(proxy_url=f"http://me:hunter2@{address}")
        assert_one_line(hookrun.fails("list"), f"through the proxy {address}: Connection refused")


def test_wrong_credentials(hookrun, configure, folder, cluster, proxy):
    configure({"token": "hunter2"})
    stderr = hookrun.fails("list")
    assert_one_line(stderr, "401 Unauthorized", "log in again")
    assert "hunter2" not in stderr

    configure({})
    assert_one_line(hookrun.fails("list"), "no credentials were accepted")
    configure(admin(**{"client-key": str(cluster.folder / "server.key")}))
    assert_one_line(hookrun.fails("list"), "cannot talk to the cluster", "key")

    proxy.rule = lambda request: answer(400, body=f"bad {request.headers['Authorization']}\nmore".encode())
    configure({"token": "hunter2"}, server=f"https://127.0.0.1:{proxy.port}")
    assert_one_line(hookrun.fails("list"), "answered HTTP 400: bad Bearer ***")
