"""The file from "scripts/package static", alone in a root of its own. scripts/static/check runs these."""
import os
import shutil
import socket
import socketserver
import subprocess
import threading
from contextlib import closing

import pytest
import yaml

from support.chart_servers import OWN_ADDRESS, WebServer
from support.charts import config_map, hook_pod, write_files
from support.tunnels import GoawayProxy


@pytest.fixture
def root(hookrun, tmp_path):
    if not hookrun.is_static:
        pytest.skip("needs the static file for this processor")
    if subprocess.run(["unshare", "-r", "true"], capture_output=True).returncode:
        pytest.skip("needs a user namespace")
    (tmp_path / "root").mkdir()
    shutil.copy(hookrun.path, tmp_path / "root/hookrun")
    return tmp_path / "root"


@pytest.fixture
def alone(program, root, environment):
    """Runs hookrun in `root`, with no variable of the test's."""
    def run(*arguments, env={}, **options):
        return program("unshare")("-r", f"--root={root}", "--wd=/", "/hookrun", *arguments,
                                  env={**dict.fromkeys(environment), **env}, **options)

    return run


@pytest.fixture
def site(hookrun, make_chart, cluster, tmp_path):
    """A repository with the certificate of the API server."""
    chart = make_chart(config_map("settings", time='{{ dateInZone "15:04 MST" (toDate "2006" "2020") "Asia/Tokyo" }}'),
                       hook_pod("migrate"))
    hookrun("package", chart, "-d", "site")
    hookrun("repo", "index", "site")
    shutil.copy(cluster.folder / "server.crt", tmp_path / "cert.pem")
    shutil.copy(cluster.folder / "server.key", tmp_path / "key.pem")
    with closing(WebServer(tmp_path / "site", tmp_path, mutual=False)) as site:
        yield site


def test_it_installs_from_an_empty_root_by_http2(alone, root, cluster, api, site, tmp_path):
    # This proxy passes on nothing but HTTP/2's frames.
    with closing(GoawayProxy(cluster, tmp_path / "unused", requests=0)) as proxy:
        (root / "config").write_text(yaml.safe_dump({
            "current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "a"}}],
            "clusters": [{"name": "a", "cluster": {"server": f"https://localhost:{proxy.port}",
                                                   "insecure-skip-tls-verify": True}}]}))
        assert sorted(os.listdir(root)) == ["config", "hookrun"]
        alone("install", "app", "--repo", site.url, "--insecure-skip-tls-verify", "--wait", "--kubeconfig", "config",
              "-n", api.namespace)
        assert proxy.connections
    assert api.get("ConfigMap", "settings")["data"] == {"time": "00:00 UTC"}


@pytest.mark.parametrize("bundle", ["etc/ssl/certs/ca-certificates.crt", "etc/pki/tls/certs/ca-bundle.crt",
                                    "etc/ssl/ca-bundle.pem", "etc/ssl/cert.pem", "etc/ssl/certs/our-own.pem"])
def test_it_finds_the_systems_authorities_and_zones(alone, root, cluster, site, bundle):
    needs_a_module = "openssl_conf=a\n[a]\nproviders=b\n[b]\nfips=c\n[c]\nactivate=1\n"
    write_files(root, {"usr/lib/ssl/openssl.cnf": needs_a_module})
    template = ("template", "app", "--repo", site.url)
    assert "--ca-file" in alone(*template, status=1).stderr

    write_files(root, {bundle: (cluster.folder / "ca.crt").read_text()})
    (root / "usr/share/zoneinfo/Asia").mkdir(parents=True)
    shutil.copy("/usr/share/zoneinfo/Asia/Tokyo", root / "usr/share/zoneinfo/Asia")
    assert alone(*template).documents()[0]["data"] == {"time": "09:00 JST"}


class NameServer(socketserver.BaseRequestHandler):
    """Every name has the address 127.0.0.1, and no other record."""

    def handle(self):
        query, connection = self.request
        question = query[12:query.index(b"\0", 12) + 5]
        answers = [b"\xc0\x0c\0\1\0\1\0\0\0\0\0\4" + socket.inet_aton("127.0.0.1")] * question.endswith(b"\0\1\0\1")
        head = query[:2] + b"\x81\x80\0\1" + len(answers).to_bytes(2, "big") + bytes(4)
        connection.sendto(head + question + b"".join(answers), self.client_address)


def test_it_resolves_names(alone, root, site):
    def show(name):
        alone("show", "chart", "app", "--repo", site.url.replace("127.0.0.1", name), "--insecure-skip-tls-verify")
        assert site.requests[-1].headers["Host"].startswith(f"{name}:")

    write_files(root, {"etc/nsswitch.conf": "hosts: needs_a_module [UNAVAIL=return] files dns\n",
                       "etc/hosts": "127.0.0.1 listed.test\n", "etc/resolv.conf": f"nameserver {OWN_ADDRESS}\n"})
    show("listed.test")
    try:
        server = socketserver.UDPServer((OWN_ADDRESS, 53), NameServer)
    except OSError as error:
        pytest.skip(f"cannot listen on port 53: {error}")
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        show("served.test")
        server.shutdown()
