"""Charts from repositories and registries that Helm filled, and the configuration that the two tools share."""
import gzip
import hashlib
import json
import os
import re
import select
import shutil
import subprocess
import textwrap
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from support import eventually
from support.chart_servers import BASIC, LOGIN, PASSWORD, USER, Registry, WebServer, needs_login
from support.charts import config_map, write_chart

VERSIONS = ["1.0.0", "1.1.0+build", "2.0.0-rc.1"]
PLAIN = "--plain-http"


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The chart "web" in each of VERSIONS: in a folder with an index, and in a registry."""
    folder = tmp_path_factory.mktemp("published")

    def helm(*arguments):
        return subprocess.run([os.environ.get("HELM", "helm"), *arguments], cwd=folder, check=True, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              env={"PATH": os.environ["PATH"], "HOME": folder}).stdout

    with closing(Registry(tmp_path_factory.mktemp("registry"))) as registry:
        template = config_map("{{ .Release.Name }}-{{ .Chart.Name }}", version="v{{ .Chart.Version }}")
        charts = [write_chart(folder / each / "web", [template], version=each) for each in VERSIONS]
        helm("package", "-d", "site", *charts)
        helm("repo", "index", "site")
        digests = {each: re.search(r"sha256:\w+", helm("push", f"site/web-{each}.tgz", registry.url, PLAIN, *LOGIN))[0]
                   for each in VERSIONS}
        yield SimpleNamespace(site=folder / "site", registry=registry, digests=digests)


@pytest.fixture
def registry(published):
    return published.registry


@pytest.fixture
def serve(published, tmp_path_factory):
    """serve() starts a web server with its own copy of the repository."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(closing(WebServer(
            shutil.copytree(published.site, tmp_path_factory.mktemp("site"), dirs_exist_ok=True), **options)))


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def version_of(hookrun):
    return lambda *arguments, **options: hookrun("show", "chart", *arguments, **options).documents()[0]["version"]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def mode_of(path):
    return path.stat().st_mode & 0o777


def test_a_chart_installs_from_each_kind_of_source(hookrun, helm, api, site, registry, published):
    helm("repo", "add", "team", site.url)
    helm("registry", "login", registry.host, PLAIN, *LOGIN)
    (site.folder / "values.yaml").write_text("from: afar")
    sources = {
        "named": (["team/web", "-f", f"{site.url}/values.yaml"], "1.1.0+build"),
        "repo-flag": (["web", "--repo", site.url, "--devel"], "2.0.0-rc.1"),
        "archive": ([f"{site.url}/web-1.0.0.tgz"], "1.0.0"),
        "tag": ([f"{registry.url}/web:1.0.0"], "1.0.0"),
        "range": ([f"{registry.url}/web", "--version", "^1"], "1.1.0+build"),
        "digest": ([f"{registry.url}/web@{published.digests['2.0.0-rc.1']}"], "2.0.0-rc.1"),
    }
    for name, (arguments, version) in sources.items():
        hookrun("install", name, *arguments, PLAIN)
        assert api.get("ConfigMap", f"{name}-web")["data"] == {"version": f"v{version}"}
    assert helm("get", "values", "named", "-o", "json").json() == {"from": "afar"}
    assert hookrun("upgrade", "named", "web", "--repo", site.url, "--version", "1.0.0", "--progress=none").stderr == ""
    assert re.search(r"NAME: web-\d+\n", hookrun("install", "-g", f"{registry.url}/web:1.0.0", PLAIN).stdout)


@pytest.mark.parametrize("flags", [[], ["--devel"], ["--version", "~1.0"], ["--version", "1.1.0+build"],
                                   ["--version", ">=1.0.0-0"], ["--version", "<1.1", "--devel"]], ids=" ".join)
def test_versions_are_chosen_as_helm_chooses_them(helm, version_of, site, registry, flags):
    expected = helm("show", "chart", "web", "--repo", site.url, *flags).documents()[0]["version"]
    assert version_of("web", "--repo", site.url, *flags) == expected
    assert version_of(f"{registry.url}/web", PLAIN, *LOGIN, *flags) == expected
    assert version_of("web", "--repo", registry.url, PLAIN, *LOGIN, *flags) == expected


def test_what_is_missing_or_malformed_is_named(hookrun, site, registry, published):
    hookrun("repo", "add", "team", site.url)
    web, digest = f"{registry.url}/web", published.digests["1.0.0"]
    for arguments, message in [
        (["team/web", "--version", "9"], 'version "9" of chart web not found (the newest is 2.0.0-rc.1); try'),
        (["team/web", "--version", "one"], '"one" is neither a version nor a range'),
        (["team/nope"], "repository team: chart nope not found"),
        (["other/web"], "repo other not found"),
        (["web"], "name the chart as REPO/web"),
        ([f"{site.url}/none.tgz"], "HTTP 404"),
        ([f"{site.url}/index.yaml"], "index.yaml: unable to load chart archive"),
        ([f"s3://{site.host}/web.tgz"], "no plugin downloads s3:// URLs"),
        ([web, "--version", "9.0.0"], f"9.0.0 of chart {registry.host}/charts/web not found"),
        ([web, "--version", "^9"], 'version "^9" of chart'),
        ([f"{registry.url}/nope"], "charts/nope not found"),
        ([f"{web}:1.0.0", "--version", "1.1.0"], "reference and version mismatch"),
        ([f"{web}:1.1.0+build@{digest}"], "digest mismatch: tag 1.1.0_build"),
        ([f"{web}@sha256:{'0' * 64}"], "not found"),
        ([f"{web}@sha256:abc"], "invalid digest"),
    ]:
        assert message in hookrun.fails("pull", *arguments, PLAIN, *LOGIN)
    assert "needs --plain-http" in hookrun.fails("pull", web)
    hookrun("pull", f"{web}:deleted@{digest}", PLAIN, *LOGIN)


def test_pull_saves_what_helm_saves(hookrun, helm, site, registry, tmp_path):
    for tool, folder in ((hookrun, "ours"), (helm, "helms")):
        (tmp_path / folder).mkdir()
        tool("pull", "web", "--repo", site.url, "-d", folder)
        tool("pull", f"{registry.url}/web", "--version", "1.0.0", "-d", folder, PLAIN, *LOGIN)
        tool("pull", f"{site.url}/web-1.0.0.tgz", "-d", folder, "--untar", "--untardir", "open")
    ours, helms = ({path.relative_to(tmp_path / each): data for path, data in snapshot(tmp_path / each).items()}
                   for each in ("ours", "helms"))
    assert ours == helms and len(ours) == 4
    assert "already exists" in hookrun.fails("pull", "web", "--repo", site.url, "-d", "ours/open", "--untar")


def test_a_name_in_an_index_cannot_lead_out_of_the_folder(hookrun, site, tmp_path):
    site.edit_index(urls=["..%2F..%2Fescaped.tgz"], name="../escaped")
    archive = (site.folder / "web-1.0.0.tgz").read_bytes()
    site.rule = lambda request: (200, {}, archive) if "escaped" in request.path else None
    hookrun("pull", "web", "--repo", site.url, "--version", "1.0.0", "-d", "a/b")
    assert list(snapshot(tmp_path)) == [tmp_path / "a/b/web-1.0.0.tgz"]
    assert "contains '/'" in hookrun.fails("repo", "add", "../escaped", site.url)


def test_the_list_of_repositories_is_shared_with_helm(hookrun, helm, site, environment):
    site.rule = needs_login
    config, cache = environment["HELM_CONFIG_HOME"] / "repositories.yaml", environment["HELM_CACHE_HOME"] / "repository"
    assert hookrun("repo", "list", "-o", "json").json() == []
    assert "no repositories found" in hookrun.fails("repo", "update")
    helm("repo", "add", "a", site.url, *LOGIN)
    helms = snapshot(cache), config.read_text()
    assert "same configuration" in hookrun("repo", "add", "a", site.url, *LOGIN).stdout
    assert "--force-update" in hookrun.fails("repo", "add", "a", f"{site.url}/", *LOGIN)
    config.chmod(0o644)
    hookrun("repo", "add", "a", site.url, "--username", USER, "--password-stdin", "--force-update",
            input=PASSWORD + "\n")
    assert (snapshot(cache), config.read_text()) == helms and mode_of(config) == 0o600

    for running in [hookrun.start("repo", "add", name, site.url, *LOGIN) for name in "bcde"]:
        running.wait()
    for flags in ([], ["-o", "json"], ["-o", "yaml"], ["--no-headers"]):
        assert hookrun("repo", "list", *flags).stdout == helm("repo", "list", *flags).stdout
    helm("show", "chart", "c/web")
    hookrun("pull", f"{site.url}/web-1.0.0.tgz")

    assert 'no repo named "z"' in hookrun.fails("repo", "remove", "a", "z")
    hookrun("repo", "remove", *"bcde")
    assert (snapshot(cache), config.read_text()) == helms
    shutil.rmtree(cache)
    hookrun("pull", "a/web")


def test_a_wrong_password_is_a_clear_error_that_does_not_show_it(hookrun, site, registry, environment):
    site.rule = needs_login
    wrong = ("--username", USER, "--password", "hunter2")
    for arguments in (["repo", "add", "a", site.url, *wrong], ["pull", "web", "--repo", site.url, *wrong],
                      ["pull", f"{registry.url}/web", PLAIN, *wrong],
                      ["registry", "login", registry.host, PLAIN, *wrong]):
        error = hookrun.fails(*arguments, "--debug")
        assert "401: unauthorized; check the username and password" in error and "hunter2" not in error
    for url in (f"http://me:hunter2@{site.host}", f"{site.url}?token=hunter2", f"oci://me:hunter2@{registry.host}/a"):
        assert "hunter2" not in hookrun.fails("pull", "web", "--repo", url) + hookrun.fails("repo", "add", "a", url)
    assert "registry login" in hookrun.fails("pull", f"{registry.url}/web", PLAIN)
    assert "no password" in hookrun.fails("repo", "add", "a", site.url, "--username", USER)
    assert not any(snapshot(environment["HOME"]).values())
    hookrun("pull", "web", "--repo", f"http://{USER}:{PASSWORD.replace(':', '%3A')}@{site.host}?token=1")
    assert site.requests[-1].target.endswith(".tgz?token=1")


def test_a_password_is_asked_for_at_the_terminal(hookrun, site):
    site.rule = needs_login
    ours, theirs = os.openpty()
    running = hookrun.start("repo", "add", "a", site.url, "--username", USER, stdin=theirs, start_new_session=True)
    running.wait_for("Password: ")
    os.write(ours, f"{PASSWORD}\n".encode())
    running.wait()
    assert not select.select([ours], [], [], 0)[0], "it was echoed"
    os.close(ours)
    os.close(theirs)


def test_credentials_stay_with_their_host(hookrun, serve, registry):
    site, other = serve(), serve()
    site.edit_index(digest="")
    site.rule = lambda request: needs_login(request) or (
        (302, {"Location": other.url + request.target}, b"") if request.path.endswith(".tgz") else None)
    hookrun("pull", "web", "--repo", site.url, *LOGIN)

    site.edit_index(urls=[f"{other.url}/web-1.0.0.tgz"])
    other.rule = needs_login
    assert "--pass-credentials" in hookrun.fails("pull", "web", "--repo", site.url, *LOGIN)

    # Nor may the host that a registry redirects to name a token service of its own.
    site.rule = lambda request: (307, {"Location": other.url + request.target}, b"")
    other.rule = lambda request: (401, {"WWW-Authenticate": f'Bearer realm="{other.url}/token"'}, b"")
    assert "401" in hookrun.fails("pull", f"oci://{site.host}/web:1.0.0", PLAIN, *LOGIN)
    assert [request.authorization for request in other.requests] == [None] * 3

    site.rule = other.rule = needs_login
    hookrun("pull", "web", "--repo", site.url, *LOGIN, "--pass-credentials")


def test_an_index_may_point_into_a_registry(hookrun, version_of, site, registry):
    site.edit_index(urls=[f"{registry.url}/web"])
    hookrun("registry", "login", registry.host, PLAIN, *LOGIN)
    assert version_of("web", "--repo", site.url, "--version", "1.0.0", PLAIN) == "1.0.0"
    site.edit_index(digest="0" * 64)
    assert "digest mismatch" in hookrun.fails("pull", "web", "--repo", site.url, PLAIN)


def test_digests_are_verified(hookrun, site, registry, published, tmp_path, environment):
    good = (site.folder / "web-1.0.0.tgz").read_bytes()
    other = (site.folder / "web-2.0.0-rc.1.tgz").read_bytes()
    digest = hashlib.sha256(good).hexdigest()
    site.rule = lambda request: (200, {}, other) if request.path.endswith(".tgz") else None
    from_site = ["pull", "web", "--repo", site.url, "--version", "1.0.0"]
    assert f"digest mismatch: {site.url}/web-1.0.0.tgz should be sha256:{digest}" in hookrun.fails(*from_site)

    for part, name in (("blobs", ":1.0.0"), ("manifests", ":1.0.0"), ("manifests", "@" + published.digests["1.0.0"])):
        def tamper(request):
            status, headers, body = registry.relay(request)
            return status, headers, body + b" " * (part in request.path)
        site.rule = tamper
        assert "digest mismatch" in hookrun.fails("pull", f"oci://{site.host}/charts/web{name}", PLAIN)
    assert not snapshot(tmp_path) and not snapshot(environment["HOME"])

    site.rule = lambda request: None
    cached = environment["HELM_CACHE_HOME"] / f"content/{digest[:2]}/{digest}.chart"
    hookrun(*from_site)
    cached.write_bytes(other)
    hookrun(*from_site)
    assert cached.read_bytes() == (tmp_path / "web-1.0.0.tgz").read_bytes() == good
    (site.folder / "web-1.0.0.tgz").unlink()
    hookrun(*from_site)


@pytest.mark.parametrize("fault", ["web page", "bad YAML", "cut JSON", "gone", "slow"])
def test_an_update_that_fails_keeps_the_old_index(hookrun, serve, environment, fault):
    bad, good = serve(), serve()
    hookrun("repo", "add", "bad", bad.url)
    hookrun("repo", "add", "good", good.url)
    index = (bad.folder / "index.yaml").read_bytes()
    release = threading.Event()
    bad.rule = lambda request: {
        "web page": (200, {}, b"<html>Log in</html>"),
        "bad YAML": (200, {}, index.replace(b"name: web", b'name: "web')),
        "cut JSON": (200, {}, json.dumps(yaml.safe_load(index)).encode()[:-1]),
        "gone": (404, {}, b""),
        "slow": (200, {}, (b"" for _ in [0] if not release.wait(60)))}[fault]
    good.edit_index(description="new")
    error = hookrun.fails("repo", "update", "--timeout", "2s" if fault == "slow" else "1m")
    release.set()
    assert 'failed to update the "bad" chart repository' in error
    cache = environment["HELM_CACHE_HOME"] / "repository"
    assert len(snapshot(cache)) == 4 and (cache / "bad-index.yaml").read_bytes() == index
    assert "description: new" in (cache / "good-index.yaml").read_text()
    hookrun("repo", "update", "good")


def test_a_download_that_is_cut_starts_again_and_shows_progress(hookrun, site, environment):
    index = (site.folder / "index.yaml").read_bytes()
    seen = threading.Event()

    def slowly():
        for byte in index:
            yield bytes([byte])
            seen.wait(0.1)

    answers = iter([(200, {"Content-Length": 10000}, [b"#" * 5000]), (200, {"Content-Length": len(index)}, slowly()),
                    (200, {"Content-Encoding": "gzip"}, gzip.compress(index))])
    site.rule = lambda request: next(answers)
    for arguments, progress in ((["add", "a", site.url], "Downloading"), (["update"], "Downloaded")):
        running = hookrun.start("repo", *arguments)
        running.wait_for(progress)
        seen.set()
        result = running.wait()
        assert (environment["HELM_CACHE_HOME"] / "repository/a-index.yaml").read_bytes() == index
        assert re.search(f"{progress} .* KiB from {site.url}/index.yaml", result.stderr)


@pytest.mark.parametrize("form", ["yaml", "json"])
def test_a_large_index_is_not_held_in_memory(hookrun, site, form):
    if b"__asan_init" in Path(hookrun.path).read_bytes() or not Path("/proc/self/status").exists():
        pytest.skip("needs /proc, and a build without sanitizers")
    entry = {"description": "words " * 100, "urls": ["web-1.0.0.tgz"], "version": "1.0.0"}
    lists = {"yaml": textwrap.indent(yaml.safe_dump([entry]), "  ") * 500, "json": json.dumps([entry] * 500)}
    names = [*range(100), "web"]
    with open(site.folder / "index.yaml", "w") as index:
        if form == "yaml":
            index.writelines(["apiVersion: v1\nentries:\n", *(f"  {name}:\n{lists[form]}" for name in names)])
        else:
            index.write('{"apiVersion":"v1","entries":{' + ",".join(f'"{name}":{lists[form]}' for name in names) + "}}")
        assert index.tell() > 30e6

    # It asks for the archive once it is done with the index, and is held there to be measured.
    measured = threading.Event()
    site.rule = lambda request: request.path.endswith(".tgz") and not measured.wait(60)
    running = hookrun.start("pull", "web", "--repo", site.url)
    eventually(lambda: len(site.requests) == 2)
    status = Path(f"/proc/{running.process.pid}/status").read_text()
    measured.set()
    running.wait()
    assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) < 30 * 1024


def test_a_json_index_from_helm(helm, hookrun, version_of, site):
    helm("repo", "index", site.folder, "--json")
    hookrun("repo", "add", "team", site.url)
    assert version_of("team/web") == "1.1.0+build"


def test_certificates(hookrun, helm, version_of, serve, registry, tmp_path):
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem "
                   "-subj /CN=charts -addext subjectAltName=IP:127.0.0.1".split(), cwd=tmp_path, check=True,
                   capture_output=True)
    site = serve(certificates=tmp_path)
    client = ("--cert-file", "cert.pem", "--key-file", "key.pem")
    assert "--ca-file" in hookrun.fails("pull", "web", "--repo", site.url, *client)
    assert "go together" in hookrun.fails("pull", "web", "--repo", site.url, *client[:2])
    hookrun("pull", "web", "--repo", site.url, *client, "--insecure-skip-tls-verify")
    hookrun("repo", "add", "team", site.url, *client, "--ca-file", "cert.pem")
    assert version_of("team/web", "--devel", cwd="/") == "2.0.0-rc.1"
    helm("repo", "update", cwd="/")

    from_registry = (f"oci://{site.host}/charts/web:1.0.0", *client, "--ca-file", "cert.pem", *LOGIN)
    site.rule = registry.relay
    assert version_of(*from_registry) == "1.0.0"
    site.rule = lambda request: (401, {"WWW-Authenticate": f'Bearer realm="http://{site.host}/token"'}, b"")
    assert "does not use HTTPS" in hookrun.fails("pull", *from_registry)


def test_a_proxy_is_used(version_of, site):
    assert version_of("web", "--repo", "http://charts.invalid", env={"HTTP_PROXY": site.url}) == "1.1.0+build"
    assert site.requests[0].target == "http://charts.invalid/index.yaml"


def test_registry_logins_are_shared_with_helm(hookrun, helm, registry, environment):
    config = environment["HELM_CONFIG_HOME"] / "registry/config.json"
    config.parent.mkdir(parents=True)
    others = {"auths": {"other.test": {"auth": "YTpi"}}, "unknown": [1]}
    config.write_text(json.dumps(others))
    hookrun("registry", "login", f"oci://{registry.host}/charts", "-u", USER, "--password-stdin", PLAIN, input=PASSWORD)
    assert mode_of(config) == 0o600
    helm("pull", f"{registry.url}/web", PLAIN)
    stored = config.read_text()
    hookrun("registry", "logout", registry.host)
    assert json.loads(config.read_text()) == others
    assert "unauthorized" in hookrun.fails("pull", f"{registry.url}/web", PLAIN)

    docker = environment["HOME"] / ".docker/config.json"
    docker.parent.mkdir()
    docker.write_text(stored.replace(registry.host, f"https://{registry.host}/v1/"))
    assert "Digest: sha256:" in hookrun("pull", f"{registry.url}/web", PLAIN).stderr
    docker.write_text(stored.replace(BASIC.split()[1], "!"))
    assert "is damaged" in hookrun.fails("pull", f"{registry.url}/web", PLAIN)


@pytest.mark.parametrize("setting", ["credsStore", "credHelpers"])
def test_a_credential_helper_keeps_the_login(hookrun, registry, environment, tmp_path, setting):
    config = tmp_path / "config.json"
    config.write_text(json.dumps({setting: "test" if setting == "credsStore" else {registry.host: "test"}}))
    environment.update(HELM_REGISTRY_CONFIG=config, PATH=f"{tmp_path}:{environment['PATH']}")
    pull = ("pull", f"{registry.url}/web", PLAIN)
    assert "going on without a login: the credential helper" in hookrun.fails(*pull)

    helper = tmp_path / "docker-credential-test"
    helper.write_text(f"""#!/bin/sh
        case $1 in
          store) cat >kept ;;
          erase) rm kept ;;
          get) [ "$(cat)" = {registry.host} ] && cat kept 2>/dev/null || {{ echo credentials not found; exit 1; }} ;;
        esac""")
    helper.chmod(0o755)
    hookrun("registry", "login", registry.host, PLAIN, *LOGIN)
    assert json.loads((tmp_path / "kept").read_text()) == {"ServerURL": registry.host, "Username": USER,
                                                           "Secret": PASSWORD}
    assert "auth" not in config.read_text()
    hookrun(*pull)
    hookrun("registry", "logout", registry.host)
    assert "going on without" not in hookrun.fails(*pull)


def test_bearer_tokens_and_paged_tags(hookrun, version_of, serve, registry):
    front, tokens = serve(), serve()

    def grant(request):
        fields = parse_qs(request.body.decode() or urlsplit(request.target).query)
        assert fields["service"] == ["the, registry"] and fields.get("scope") in (None, ["repository:charts/web:pull"])
        if fields.get("refresh_token") == ["identity&1"]:
            return 200, {}, b'{"access_token": "granted"}'
        return needs_login(request) or (200, {}, b'{"token": "granted"}')

    def guard(request):
        if request.authorization != "Bearer granted":
            return 401, {"WWW-Authenticate": f'Bearer realm="{tokens.url}/token",service="the, registry"'}, b""
        if not request.path.endswith("/tags/list"):
            return registry.relay(request)
        tags = ["latest", "20261225", *sorted(json.loads(registry.relay(request)[2])["tags"])]
        page = int(parse_qs(urlsplit(request.target).query).get("page", [0])[0])
        more = {"Link": f'<{request.path}?page={page + 1}>; rel="next"'} if tags[page + 1:] else {}
        return 200, more, json.dumps({"tags": [tags[page]]}).encode()

    front.rule, tokens.rule = guard, grant
    web = (f"oci://{front.host}/charts/web", PLAIN)
    assert "registry login" in hookrun.fails("pull", *web)
    tokens.requests.clear()
    assert version_of(*web, *LOGIN) == "1.1.0+build"
    assert len(tokens.requests) == 1 and BASIC not in [request.authorization for request in front.requests]
    hookrun("registry", "login", front.host, PLAIN, "--password-stdin", input="identity&1")
    assert version_of(*web, "--devel") == "2.0.0-rc.1"


def declare(make_chart, dependencies, version="v2"):
    if version == "v1":
        return make_chart(apiVersion="v1", files={"requirements.yaml": {"dependencies": dependencies}})
    return make_chart(dependencies=dependencies)


@pytest.mark.parametrize("version, lock_name, kind", [("v2", "Chart.lock", "oci"), ("v2", "Chart.lock", "alias"),
                                                      ("v1", "requirements.lock", "url")])
def test_each_tool_builds_from_the_others_lock(hookrun, helm, make_chart, site, registry, version, lock_name, kind):
    helm("repo", "add", "team", site.url)
    hookrun("registry", "login", registry.host, PLAIN, *LOGIN)
    long_name = f"templates/{'deep/' * 30}map.yaml"
    make_chart(name="near", version="0.3.0", files={long_name: config_map("near"), ".helmignore": "*.bak", "a.bak": ""})
    source = {"oci": registry.url, "alias": "@team", "url": site.url + "/"}[kind]
    chart = declare(make_chart, [
        {"name": "web", "version": ">=1.1 <3", "repository": source, "condition": "web.on", "tags": ["a&b"],
         "import-values": ["data", {"parent": "p", "child": "c"}], "enabled": True},
        {"name": "web", "version": "1.0.0", "repository": source, "alias": "old"},
        {"name": "near", "version": "0.x", "repository": "file://../near"},
        {"name": "inside", "version": "~0.1"}], version)
    write_chart(chart / "charts/inside")

    results = []
    for writer, reader in ((hookrun, helm), (helm, hookrun)):
        (chart / lock_name).unlink(missing_ok=True)
        writer("dependency", "update", chart, PLAIN)
        lock, rendered = (chart / lock_name).read_text(), reader("template", chart).stdout
        for archive in chart.glob("charts/*.tgz"):
            archive.unlink()
        reader("dependency", "build", chart, PLAIN)
        assert writer("template", chart).stdout == rendered
        reader("dependency", "update", chart, PLAIN)
        assert (chart / lock_name).read_text() == lock
        results.append((re.sub("generated: .*", "", lock), sorted(os.listdir(chart / "charts")), rendered))
    assert results[0] == results[1]
    assert results[0][1] == ["inside", "near-0.3.0.tgz", "web-1.0.0.tgz", "web-1.1.0+build.tgz"]


def test_build_keeps_to_the_lock_and_update_moves_on(hookrun, helm, make_chart, site):
    index = (site.folder / "index.yaml").read_bytes()
    old_index = index.replace(b"version: 1.1.0+build", b"version: 0.1.0")
    site.rule = lambda request: (200, {}, old_index) if request.path == "/index.yaml" else None
    hookrun("repo", "add", "team", site.url)
    site.rule = lambda request: None
    chart = declare(make_chart, [{"name": "web", "version": "^1", "repository": site.url}])

    def listed_as(status):
        ours = hookrun("dependency", "list", cwd=chart).stdout
        return ours == helm("dependency", "list", chart).stdout and f"\t{status}" in ours

    assert listed_as("missing")
    hookrun("dependency", "build", chart, "--skip-refresh")
    assert listed_as("ok")
    hookrun("dependency", "build", chart)
    assert os.listdir(chart / "charts") == ["web-1.0.0.tgz"]
    hookrun("dependency", "update", chart)
    assert os.listdir(chart / "charts") == ["web-1.1.0+build.tgz"]

    (chart / "Chart.yaml").write_text((chart / "Chart.yaml").read_text().replace("^1", "^2"))
    assert "out of sync" in hookrun.fails("dependency", "build", chart)
    assert listed_as("wrong version")


def test_a_lock_from_helm_2_is_accepted(hookrun, helm, make_chart, site):
    dependency = {"name": "web", "version": "1.0.0", "repository": site.url}
    chart = declare(make_chart, [dependency], "v1")
    digest = hashlib.sha256(json.dumps({"dependencies": [dependency]}, separators=(",", ":")).encode()).hexdigest()
    lock = {"dependencies": [dependency], "digest": f"sha256:{digest}"}
    (chart / "requirements.lock").write_text(yaml.safe_dump(lock))
    hookrun("dependency", "build", chart)
    helm("repo", "add", "team", site.url)
    helm("dependency", "build", chart)


@pytest.mark.parametrize("second, message", [
    ({"version": "9"}, 'dependency web: repository http'),
    ({"version": "2.0.0-rc.1"}, "digest mismatch"),
    ({"repository": "@nope"}, 'no repo named "nope"'),
    ({"repository": "file://../nope"}, "../nope"),
    ({"repository": "file://.", "version": "9"}, "has version 0.1.0"),
    ({"name": "absent", "repository": ""}, "names no repository"),
])
def test_an_update_that_fails_leaves_the_chart_whole(hookrun, make_chart, site, second, message):
    web = {"name": "web", "version": "1.0.0", "repository": site.url}
    chart = declare(make_chart, [web])
    hookrun("dependency", "update", chart)
    metadata = yaml.safe_load((chart / "Chart.yaml").read_text())
    metadata["dependencies"] = [{**web, "version": "^1.1"}, {**web, "alias": "second", **second}]
    (chart / "Chart.yaml").write_text(yaml.safe_dump(metadata))
    shutil.copy(site.folder / "web-1.0.0.tgz", site.folder / "web-2.0.0-rc.1.tgz")
    before = snapshot(chart)
    assert message in hookrun.fails("dependency", "update", chart)
    assert snapshot(chart) == before


def test_dependency_update_logs_in_only_where_it_is_asked_to(hookrun, make_chart, serve):
    public, private = serve(), serve()
    private.rule = needs_login
    chart = declare(make_chart, [{"name": "web", "version": "1.0.0", "repository": public.url},
                                 {"name": "web", "version": "^1.1", "repository": private.url, "alias": "new"}])
    assert "missing in charts/" in hookrun.fails("template", chart)
    assert "unauthorized" in hookrun.fails("template", chart, "--dependency-update")
    rendered = hookrun("template", "r", chart, "--dependency-update", *LOGIN).documents()
    assert {item["metadata"]["name"] for item in rendered} == {"r-web", "r-new"}
    assert {request.authorization for request in public.requests} == {None}
    hookrun("template", chart, "--dependency-update")
