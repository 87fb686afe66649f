"""Servers, proxies and certificate stores that are slow or odd, but that Helm copes with."""
import base64
import gzip
import hashlib
import json
import shutil
import ssl
import subprocess
import time
from contextlib import ExitStack, closing

import pytest
import yaml

from support.chart_servers import BASIC, LOGIN, OWN_ADDRESS, PASSWORD, USER, WebServer, needs_login
from support.charts import config_map
from support.tunnels import WebProxy

PLAIN = "--plain-http"
ARCHIVE = "web-0.1.0.tgz"
MANIFEST, INDEX = (f"application/vnd.oci.image.{kind}.v1+json" for kind in ("manifest", "index"))


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """cert.pem and key.pem, for every name that these tests use."""
    folder = tmp_path_factory.mktemp("certificates")
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem "
                   f"-subj /CN=charts -addext subjectAltName=IP:127.0.0.1,IP:{OWN_ADDRESS},DNS:localhost,"
                   "DNS:charts.invalid".split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield lambda resource: stack.enter_context(closing(resource))


@pytest.fixture
def serve(hookrun, make_chart, certificates, stack, tmp_path):
    """serve() starts a web server with a repository of the chart "web"."""
    chart = make_chart(config_map("web"), name="web")
    hookrun("package", chart, "-d", "site")
    hookrun("repo", "index", "site")
    shutil.rmtree(chart)
    return lambda secure=False: stack(WebServer(tmp_path / "site", certificates if secure else None, mutual=False))


@pytest.fixture
def both_show(hookrun, helm, tmp_path_factory):
    """Helm gets the chart with these arguments, and so must hookrun. Neither finds it in a cache."""
    def show(*arguments, env={}):
        for tool in (helm, hookrun):
            result = tool("show", "chart", *arguments, env={**env, "HELM_CACHE_HOME": tmp_path_factory.mktemp("cache")})
            assert result.documents()[0]["name"] == "web"
        return result

    return show


def server_tls(certificates):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificates / "cert.pem", certificates / "key.pem")
    return context


class Blobs:
    """The rule of a WebServer that plays a registry, which serves only the types that a request accepts."""

    def __init__(self, archive):
        self.stored = {}
        self.config = self.add("application/vnd.cncf.helm.config.v1+json", {"name": "web", "version": "0.1.0"})
        self.chart = self.manifest(self.add("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive))

    def add(self, kind, content):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        digest = f"sha256:{hashlib.sha256(body).hexdigest()}"
        self.stored[digest] = kind, body, digest
        return {"mediaType": kind, "digest": digest, "size": len(body)}

    def manifest(self, layer):
        return self.add(MANIFEST, {"schemaVersion": 2, "config": self.config, "layers": [layer]})

    def index(self, *manifests):
        return self.add(INDEX, {"schemaVersion": 2, "mediaType": INDEX, "manifests": manifests})

    def tag(self, descriptor):
        self.stored["0.1.0"] = self.stored[descriptor["digest"]]

    def __call__(self, request):
        kind, body, digest = self.stored.get(request.path.split("/")[-1], (None, b"", None))
        if not kind or ("/manifests/" in request.path and kind not in request.headers["Accept"]):
            return 404, {}, b""
        headers = {"Content-Type": kind, "Docker-Content-Digest": digest, "Content-Length": len(body)}
        return 200, headers, b"" if request.method == "HEAD" else body


def test_a_tag_may_point_at_an_image_index(hookrun, both_show, serve):
    site = serve()
    site.rule = blobs = Blobs((site.folder / ARCHIVE).read_bytes())
    image = blobs.manifest(blobs.add("application/vnd.oci.image.layer.v1.tar+gzip", b"image"))
    web = f"oci://{site.host}/web"
    for top in (blobs.index(blobs.chart), blobs.index(image, blobs.index(blobs.chart))):
        blobs.tag(top)
        both_show(f"{web}:0.1.0", PLAIN)
        assert f"Digest: {top['digest']}" in hookrun("pull", f"{web}@{top['digest']}", PLAIN).stderr

    not_mirrored = {**image, "digest": f"sha256:{'0' * 64}"}
    blobs.tag(blobs.index(not_mirrored, {**image, "digest": "../../elsewhere"}, blobs.chart))
    hookrun("pull", f"{web}:0.1.0", PLAIN)
    blobs.stored[blobs.chart["digest"]] = blobs.stored[image["digest"]]
    assert "digest mismatch" in hookrun.fails("pull", f"{web}:0.1.0", PLAIN)

    site.requests.clear()
    blobs.tag(blobs.index(*[blobs.index(*[image] * 500)] * 500))
    assert "is not a chart" in hookrun.fails("pull", f"{web}:0.1.0", PLAIN)
    assert len(site.requests) < 200


def test_an_archive_is_asked_for_as_bytes(both_show, serve):
    site, assets = serve(), serve()
    site.edit_index(urls=[f"{site.url}/releases/assets/7"])
    site.rule = lambda request: "assets" in request.path and (
        (302, {"Location": f"{assets.url}/{ARCHIVE}"}, b"") if "application/octet-stream" in request.headers["Accept"]
        else (200, {}, b'{"id": 7}'))
    both_show("web", "--repo", site.url)
    both_show(f"{site.url}/releases/assets/7")


def test_slow_servers_get_as_long_as_helm_gives_them(hookrun, serve, certificates, make_chart, stack):
    """Each stalls for longer than a request to the cluster may, and they all stall at once."""
    until = time.monotonic() + 32

    def stall():
        time.sleep(max(until - time.monotonic(), 0))

    class SlowHandshake:
        def wrap_socket(self, *arguments, **options):
            stall()
            return server_tls(certificates).wrap_socket(*arguments, **options)

    site, registry, secure = serve(), serve(), serve(secure=True)
    blobs = Blobs((site.folder / ARCHIVE).read_bytes())
    blobs.tag(blobs.chart)
    site.rule, registry.rule = lambda request: stall(), lambda request: stall() or blobs(request)
    proxy = stack(WebProxy(secure.server.server_port, SlowHandshake()))
    (site.folder / "values.yaml").write_text("a: 1")
    for running in [hookrun.start("repo", "add", "team", site.url),
                    hookrun.start("show", "chart", f"{site.url}/{ARCHIVE}"),
                    hookrun.start("template", make_chart(), "-f", f"{site.url}/values.yaml"),
                    hookrun.start("show", "chart", f"oci://{registry.host}/web:0.1.0", PLAIN),
                    hookrun.start("show", "chart", f"https://charts.invalid/{ARCHIVE}", "--insecure-skip-tls-verify",
                                  env={"HTTPS_PROXY": f"https://{proxy.host}"})]:
        running.wait()
    assert len(site.requests) == 3 and len(proxy.heads) == 1, "none was given up and sent again"


@pytest.mark.parametrize("label", ["aws-chunked", "UTF-8", "identity", "gzip", "br", "zstd", "none, aws-chunked"])
def test_a_false_content_encoding_is_ignored(both_show, serve, label):
    site = serve()
    site.rule = lambda request: (200, {"Content-Encoding": label}, site.serve(request)[2])
    both_show("web", "--repo", site.url)


def test_a_true_content_encoding_is_undone_once(hookrun, serve):
    site = serve()
    site.rule = lambda request: request.path == "/index.yaml" and (
        200, {"Content-Encoding": "gzip"}, gzip.compress(site.serve(request)[2]))
    hookrun("pull", "web", "--repo", site.url)
    assert len(site.requests) == 2


def test_a_digest_that_is_no_sha256_gets_a_warning(both_show, hookrun, serve):
    site = serve()
    site.edit_index(digest=hashlib.md5((site.folder / ARCHIVE).read_bytes()).hexdigest())
    assert "cannot be checked" in both_show("web", "--repo", site.url).stderr
    site.edit_index(digest="A" * 64)
    assert "digest mismatch" in hookrun.fails("pull", "web", "--repo", site.url)


def test_urls_with_logins_spaces_and_accents(hookrun, both_show, serve, make_chart):
    site = serve()
    login = "Basic " + base64.b64encode(b"me@example.com:p@ss:w").decode()
    folder = site.folder / "My Project/é"
    folder.mkdir(parents=True)
    site.edit_index(urls=["the web.tgz"])
    shutil.copy(site.folder / "index.yaml", folder)
    shutil.copy(site.folder / ARCHIVE, folder / "the web.tgz")
    (folder / "values.yaml").write_text("a: 1")
    site.rule = lambda request: (401, {}, b"") if request.authorization != login else (
        request.path.startswith("/moved") and (302, {"Location": "/My Project/%C3%A9/the web.tgz"}, b""))

    url = f"http://me@example.com:p@ss:w@{site.host}/My Project/é"
    both_show("web", "--repo", url)
    both_show(f"{url}/the web.tgz")
    both_show(url.replace("My Project", "moved"))
    hookrun("repo", "add", "team", url)
    chart = make_chart(dependencies=[{"name": "web", "version": "0.1.0", "repository": url}])
    hookrun("template", chart, "--dependency-update", "-f", f"{url}/values.yaml")
    error = hookrun.fails("pull", f"{url}/none.tgz") + hookrun.fails("pull", url.replace(site.host, "127.0.0.1:port"))
    assert "HTTP 404" in error and "not a valid URL" in error and "ss:w" not in error


def test_credentials_follow_a_step_up_to_https_on_their_host_only(hookrun, both_show, serve, certificates):
    plain, secure = serve(), serve(secure=True)
    trust = ("--ca-file", certificates / "cert.pem")

    def redirect_to(url):
        return lambda request: (301, {"Location": url + request.target}, b"")

    plain.rule, secure.rule = redirect_to(secure.url), needs_login
    both_show("web", "--repo", plain.url, *LOGIN, *trust)
    hookrun("pull", f"http://{USER}:{PASSWORD}@{plain.host}/{ARCHIVE}", *trust)

    blobs = Blobs((plain.folder / ARCHIVE).read_bytes())
    blobs.tag(blobs.chart)
    secure.rule = lambda request: needs_login(request) or blobs(request)
    hookrun("pull", f"oci://{plain.host}/web:0.1.0", PLAIN, *LOGIN, *trust)

    for start, end, url in ((plain, secure, secure.url.replace("127.0.0.1", "localhost")), (secure, plain, plain.url)):
        start.rule, end.rule = redirect_to(url), needs_login
        end.requests.clear()
        for arguments in (["web", "--repo", start.url, *LOGIN],
                          [f"{start.url}/{ARCHIVE}".replace("://", f"://{USER}:{PASSWORD}@")]):
            assert "credentials never follow" in hookrun.fails("pull", *arguments, *trust)
        assert [request.authorization for request in end.requests] == [None] * 2
        assert start.requests[-1].authorization == BASIC


def test_authorities_are_found_as_go_finds_them(hookrun, both_show, serve, certificates, tmp_path):
    site = serve(secure=True)
    authority = (certificates / "cert.pem").read_text()
    lines = authority.splitlines(keepends=True)
    for name, text in {"good/Our CA.txt": f"Ours:\n{authority}".replace("\n", "\r\n"), "good/README": "nothing",
                       "bad/cut.pem": "".join(lines[:3] + lines[-1:]), "bad/open.pem": "".join(lines[:3]),
                       "bad/deeper/ca.pem": authority}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "bad/link").symlink_to("nowhere")
    (tmp_path / "mixed.pem").write_text((tmp_path / "bad/cut.pem").read_text() + authority)

    for variables in ({"SSL_CERT_DIR": "good"}, {"SSL_CERT_DIR": "none:bad::good", "SSL_CERT_FILE": "none.pem"},
                      {"SSL_CERT_FILE": "mixed.pem", "SSL_CERT_DIR": "none"}):
        both_show("web", "--repo", site.url, env=variables)
    for variables in ({}, {"SSL_CERT_FILE": "none.pem"}, {"SSL_CERT_FILE": "none.pem", "SSL_CERT_DIR": "bad"}):
        assert "--ca-file" in hookrun.fails("pull", "web", "--repo", site.url, env=variables)


def test_a_proxy_url_may_lack_a_scheme_and_hold_a_login(both_show, serve, certificates, stack):
    site = serve(secure=True)
    proxy = stack(WebProxy(site.server.server_port))
    for url in (f"http://me@example.com:p%2Fw@{proxy.host}/", f"me:pw@{proxy.host}"):
        proxy.heads.clear()
        both_show("web", "--repo", "https://charts.invalid", "--ca-file", certificates / "cert.pem",
                  env={"HTTPS_PROXY": url})
        logins = {line for head in proxy.heads for line in head.splitlines() if line.startswith("Proxy-Auth")}
        assert len(logins) == 1 and all("Proxy-Auth" in head for head in proxy.heads)
    assert not any("Proxy-Authorization" in request.headers for request in site.requests)


@pytest.mark.parametrize("scheme, port", [("http", 80), ("https", 443)])
def test_a_proxy_without_a_port_is_on_its_schemes(both_show, serve, certificates, stack, scheme, port):
    site = serve(secure=True)
    try:
        stack(WebProxy(site.server.server_port, scheme == "https" and server_tls(certificates), (OWN_ADDRESS, port)))
    except OSError as error:
        pytest.skip(f"cannot listen on port {port}: {error}")
    both_show("web", "--repo", "https://charts.invalid",
              env={"HTTPS_PROXY": f"{scheme}://{OWN_ADDRESS}", "SSL_CERT_FILE": certificates / "cert.pem"})


def test_the_cluster_is_reached_through_an_https_proxy(hookrun, helm, cluster, api, make_chart, certificates, stack,
                                                       tmp_path):
    proxy = stack(WebProxy(cluster.port, server_tls(certificates)))
    config = yaml.safe_load(cluster.kubeconfig.read_text())
    cluster_authority = (cluster.folder / "ca.crt").read_text()
    config["clusters"][0]["cluster"] = {
        "server": "https://cluster.invalid", "tls-server-name": "localhost", "certificate-authority": "ca.pem",
        "proxy-url": f"https://me@example.com:pw@{proxy.host}"}
    (tmp_path / "config").write_text(yaml.safe_dump(config))

    (tmp_path / "ca.pem").write_text(cluster_authority)
    assert "certificate" in hookrun.fails("list", "--kubeconfig", "config")
    assert not proxy.heads, "a proxy that is not trusted gets no password"

    (tmp_path / "ca.pem").write_text(cluster_authority + (certificates / "cert.pem").read_text())
    maps = [config_map(f"map-{number}", text="x" * 10000) for number in range(30)]
    hookrun("install", make_chart(*maps), "--wait", "--kubeconfig", "config")
    assert api.get("ConfigMap", "map-29") and "deployed" in helm("status", "app", "--kubeconfig", "config").stdout
    assert {head.splitlines()[0] for head in proxy.heads} == {"CONNECT cluster.invalid:443 HTTP/1.1"}
