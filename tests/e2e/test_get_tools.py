"""scripts/get-tools on a machine that has none of the tools, with a server on loopback in the makers' place."""
import hashlib
import io
import platform
import shutil
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import ROOT
from support.charts import write_files

ARCH = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine())
UTILITIES = "awk bash chmod curl grep gzip ln mkdir mktemp mv realpath rm sed sha256sum tar uname".split()
KUBECTL = f"dl.k8s.io/release/v1.34.3/bin/linux/{ARCH}/kubectl"
ETCD = "github.com/etcd-io/etcd/releases/download/v3.5.21"


def saying(text):
    return f"#!/bin/sh\necho {text}\n".encode()


def archive(name, contents):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(contents)
        tar.addfile(member, io.BytesIO(contents))
    return data.getvalue()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def releases():
    etcd_name = f"etcd-v3.5.21-linux-{ARCH}"
    etcd = archive(f"{etcd_name}/etcd", saying("etcd"))
    files = {KUBECTL: saying("kubectl"), f"{KUBECTL}.sha256": sha256(saying("kubectl")),
             f"{ETCD}/{etcd_name}.tar.gz": etcd,
             f"{ETCD}/SHA256SUMS": f"{sha256(b'')}  etcd-v3.5.21-other.zip\n{sha256(etcd)}  {etcd_name}.tar.gz\n"}
    for version in ("v4.2.0", "v3.19.0"):
        name, helm = f"helm-{version}-linux-{ARCH}.tar.gz", archive(f"linux-{ARCH}/helm", saying(version))
        files |= {f"get.helm.sh/{name}": helm, f"get.helm.sh/{name}.sha256sum": f"{sha256(helm)}  {name}\n"}
    return files


@pytest.fixture
def get_tools(program, tmp_path):
    (tmp_path / "path").mkdir()
    for name in UTILITIES:
        (tmp_path / "path" / name).symlink_to(shutil.which(name))
    handler = partial(SimpleHTTPRequestHandler, directory=write_files(tmp_path / "site", releases()))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield partial(program(ROOT / "scripts" / "get-tools"), "tools",
                      env={"PATH": tmp_path / "path", "HOOKRUN_MIRROR": f"http://127.0.0.1:{server.server_port}"})
        server.shutdown()


@pytest.fixture
def output_of(program, tmp_path):
    return lambda name: program(tmp_path / "tools" / "bin" / name)().stdout.strip()


def put_on_path(tmp_path, name, contents):
    write_files(tmp_path / "path", {name: contents})
    (tmp_path / "path" / name).chmod(0o755)


def test_downloads_once(get_tools, output_of):
    names = ("kubectl", "etcd", "helm", "helm3")
    assert get_tools(*names).stderr.count("Downloading") == 4
    assert [output_of(name) for name in names] == ["kubectl", "etcd", "v4.2.0", "v3.19.0"]
    assert get_tools(*names).stderr == ""


@pytest.mark.parametrize("damage", [{KUBECTL: saying("changed")}, {f"{KUBECTL}.sha256": ""}])
def test_a_wrong_checksum_installs_nothing(get_tools, tmp_path, damage):
    write_files(tmp_path / "site", damage)
    assert "does not match" in get_tools("kubectl", status=1).stderr
    assert not list((tmp_path / "tools" / "bin").iterdir())


def test_path_comes_first_if_the_version_is_right(get_tools, output_of, tmp_path):
    put_on_path(tmp_path, "helm", saying("v3.19.4+mine"))
    get_tools("helm", "helm3")
    assert (output_of("helm"), output_of("helm3")) == ("v4.2.0", "v3.19.4+mine")


def test_downloads_when_conda_fails(get_tools, output_of, tmp_path):
    put_on_path(tmp_path, "conda", "#!/bin/sh\nexit 1\n")
    assert "from conda-forge" in get_tools("etcd").stderr
    assert output_of("etcd") == "etcd"


def test_a_kubernetes_that_is_asked_for_is_not_replaced_by_the_one_on_path(get_tools, output_of, tmp_path):
    address, wanted = f"dl.k8s.io/release/v1.29.1/bin/linux/{ARCH}/kube-apiserver", saying("Kubernetes v1.29.1")
    write_files(tmp_path / "site", {address: wanted, f"{address}.sha256": sha256(wanted)})
    put_on_path(tmp_path, "kube-apiserver", saying("Kubernetes v1.29.15"))
    get_tools("kube-apiserver", env={**get_tools.keywords["env"], "HOOKRUN_KUBERNETES": "1.29.1"})
    assert output_of("kube-apiserver") == "Kubernetes v1.29.1"
