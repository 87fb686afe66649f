"""Packaging, indexing, signing and pushing charts, with Helm at the other end."""
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from support.chart_servers import BASIC, LOGIN, Registry, WebServer, needs_login
from support.charts import config_map, write_files

PLAIN = "--plain-http"
PASSPHRASE = "open  sesame"
METADATA = {"description": "A shop\n- that sells", "home": "https://example.com", "appVersion": "7",
            "sources": ["https://example.com/a", "https://example.com/b"],
            "maintainers": [{"name": "a", "email": "a@example.com"}, {"name": "b"}],
            "annotations": {"org.opencontainers.image.title": "other", "org.opencontainers.image.url": "<own>"}}


@pytest.fixture(scope="session")
def keys():
    """NAME.pub and NAME.sec for each key, and all.pub, all.sec, all.asc and pubring.kbx with them all."""
    # A short path, since GnuPG puts its agent's socket there.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "gpg-agent.conf").write_text("s2k-count 65536\n")

        def gpg(*arguments, passphrase=""):
            return subprocess.run(["gpg", "--homedir", folder, "--batch", "--pinentry-mode=loopback", "--passphrase",
                                   passphrase, *arguments], check=True, capture_output=True).stdout

        for key, algorithm, passphrase in (("release", "rsa2048", ""), ("stranger", "ed25519", ""),
                                           ("locked", "ed25519", PASSPHRASE)):
            gpg("--faked-system-time=20200101T000000", "--quick-gen-key", f"Team ({key}: é) <{key}@example.com>",
                algorithm, "sign", "never", passphrase=passphrase)
            (folder / f"{key}.pub").write_bytes(gpg("--export", key))
            (folder / f"{key}.sec").write_bytes(gpg("--export-secret-keys", key, passphrase=passphrase))
        for kind in ("pub", "sec"):
            (folder / f"all.{kind}").write_bytes(b"".join(path.read_bytes() for path in folder.glob(f"*.{kind}")))
        (folder / "all.asc").write_bytes(gpg("--export", "--armor"))

        # Later states of the stranger's key.
        fingerprint = re.search(rb"fpr:+(\w+)", gpg("--with-colons", "--list-keys", "stranger"))[1].decode()
        gpg("--faked-system-time=20200102T000000", "--quick-set-expire", fingerprint, "1d")
        (folder / "expired").write_bytes(gpg("--export", "stranger"))
        gpg("--quick-set-expire", fingerprint, "never")
        revocation = folder / f"openpgp-revocs.d/{fingerprint}.rev"
        revocation.write_text(revocation.read_text().replace(":-----", "-----"))
        gpg("--import", revocation)
        (folder / "revoked").write_bytes(gpg("--export", "stranger"))
        subprocess.run(["gpgconf", "--homedir", folder, "--kill", "gpg-agent"], check=True)
        yield folder


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    with closing(Registry(tmp_path_factory.mktemp("registry"))) as registry:
        yield registry


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    with closing(WebServer(tmp_path / "site")) as site:
        yield site


@pytest.fixture
def shop(make_chart):
    return make_chart(config_map("{{ .Release.Name }}", version="v{{ .Chart.Version }}"), name="shop",
                      version="1.0.0+7", **METADATA)


def signed_by(keys, name="release"):
    return "--sign", "--key", name, "--keyring", keys / f"{name}.sec"


def members(path):
    with tarfile.open(path) as archive:
        return [(each.name, each.mode, archive.extractfile(each).read()) for each in archive]


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_an_archive_holds_what_helms_holds(hookrun, helm, make_chart, tmp_path, version):
    make_chart(config_map("inner"), name="inner", values={"a": 1})
    dependencies = {"dependencies": [{"name": "inner", "version": "0.1.0", "repository": "file://../inner"}]}
    files = {".helmignore": "*.bak", "a.bak": "", "README.md": "é", f"files/{'long/' * 30}name": "x",
             "values.yaml": "# kept\nb: 2\n", "values.schema.json": "{}", "crds/a.yaml": "", "charts/_off/a": ""}
    if version == "v1":
        chart = make_chart(config_map("a"), apiVersion="v1", files={**files, "requirements.yaml": dependencies})
    else:
        chart = make_chart(config_map("a"), files=files, **dependencies, **METADATA)
    assert "missing in charts/ directory: inner" in hookrun.fails("package", chart)

    flags = ("--version", "2.0.0-rc.1", "--app-version", "1.10")
    assert hookrun("package", chart, "-u", *flags).stdout.endswith(f" to: {tmp_path}/app-2.0.0-rc.1.tgz\n")
    assert helm("package", chart, "-d", "new/folder", *flags).stdout.endswith(" to: new/folder/app-2.0.0-rc.1.tgz\n")
    assert members(tmp_path / "app-2.0.0-rc.1.tgz") == members(tmp_path / "new/folder/app-2.0.0-rc.1.tgz")


def test_two_versions_of_a_subchart_both_survive(hookrun, helm, make_chart, tmp_path):
    wanted = [{"name": "db", "version": f"{major}.0.0", "alias": f"db{major}"} for major in (1, 2)]
    chart = make_chart(dependencies=wanted)
    template = config_map("{{ .Chart.Name }}", v="v{{ .Chart.Version }}")
    for each in wanted:
        part = make_chart(template, name="db", version=each["version"])
        hookrun("package", part, "-d", chart / "charts")
    hookrun("package", chart)
    assert [each["data"]["v"] for each in helm("template", "app-0.1.0.tgz").documents()] == ["v1.0.0", "v2.0.0"]


def test_the_same_files_make_the_same_bytes(hookrun, shop, tmp_path):
    copy = shutil.copytree(shop, tmp_path / "elsewhere")
    for path in copy.rglob("*"):
        os.utime(path, (5, 5))
        path.chmod(0o700)
    for chart, folder, zone in ((shop, "a", "UTC"), (copy, "b", "Asia/Tokyo")):
        for command in (("package", chart, "-d", folder), ("repo", "index", folder)):
            hookrun(*command, env={"SOURCE_DATE_EPOCH": 86400, "TZ": zone})
    for name in ("shop-1.0.0+7.tgz", "index.yaml"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    with tarfile.open(tmp_path / "a/shop-1.0.0+7.tgz") as archive:
        assert {each.mtime for each in archive} == {86400}
    assert "SOURCE_DATE_EPOCH" in hookrun.fails("package", shop, env={"SOURCE_DATE_EPOCH": "today"})


def test_what_cannot_be_packaged_or_signed_leaves_nothing(hookrun, make_chart, shop, keys, tmp_path):
    broken = make_chart(files={"values.schema.json": "{"})
    for arguments, message in [
        ([shop, "--version", "one"], "invalid semantic version"),
        ([broken], "app/values.schema.json:1:"),
        ([shop / "Chart.yaml"], "is not a folder"),
        ([shop, "--sign"], "--key is required"),
        ([shop, "--sign", "--key", "release"], "failed to load keyring"),
        ([shop, "--sign", "--key", "release", "--keyring", shop / "Chart.yaml"], "holds no OpenPGP keys"),
        ([shop, "--sign", "--key", "release", "--keyring", keys / "release.pub"], "private key not found"),
        ([shop, "--sign", "--key=--version", "--keyring", keys / "release.sec"], "private key not found"),
        ([shop, "--sign", "--key", "Team", "--keyring", keys / "all.sec"], "more than one key"),
        ([shop, *signed_by(keys, "locked")], "give it with --passphrase-file"),
        ([shop, *signed_by(keys, "locked"), "--passphrase-file", shop / "Chart.yaml"], "is wrong"),
    ]:
        error = hookrun.fails("package", *arguments, "-d", "out")
        assert message in error and not re.search("^gpg", error, re.MULTILINE)
    assert "install it" in hookrun.fails("package", shop, *signed_by(keys), "-d", "out", env={"PATH": tmp_path})
    assert not (tmp_path / "out").exists()


def test_a_passphrase_comes_from_a_file_a_variable_or_the_terminal(hookrun, helm, shop, keys):
    package = ("package", shop, *signed_by(keys, "locked"))
    with tempfile.TemporaryDirectory() as scratch:
        hookrun(*package, "--passphrase-file", "-", input=f"{PASSPHRASE}\r\nmore\n", env={"TMPDIR": scratch})
        assert not os.listdir(scratch), "a copy of the key was left behind"
    hookrun(*package, env={"HELM_KEY_PASSPHRASE": PASSPHRASE})
    ours, theirs = os.openpty()
    running = hookrun.start(*package, stdin=theirs, start_new_session=True)
    running.wait_for("Passphrase: ")
    os.write(ours, f"{PASSPHRASE}\n".encode())
    running.wait()
    os.close(ours)
    os.close(theirs)
    helm("verify", "shop-1.0.0+7.tgz", "--keyring", keys / "locked.pub")


@pytest.mark.parametrize("publisher, user", [("hookrun", "helm"), ("hookrun", "helm3"), ("helm", "hookrun"),
                                             ("helm3", "hookrun")])
def test_one_tool_installs_and_verifies_what_the_other_publishes(request, api, shop, keys, site, registry, publisher,
                                                                 user):
    publish, use = request.getfixturevalue(publisher), request.getfixturevalue(user)
    archive, folder = site.folder / "shop-1.0.0+7.tgz", f"{registry.url}/{api.namespace}"
    publish("package", shop, *signed_by(keys), "-d", site.folder)
    publish("repo", "index", site.folder, "--url", site.url)
    publish("push", archive, folder, PLAIN, *LOGIN)

    shutil.rmtree(shop)  # Helm 3 would take it for the chart of that name
    trusted = ("--keyring", keys / "release.pub")
    assert use("verify", archive, *trusted).stdout == publish("verify", archive, *trusted).stdout
    sources = {"file": [archive], "site": ["shop", "--repo", site.url],
               "registry": [f"{folder}/shop", "--version", "1.0.0+7", PLAIN, *LOGIN]}
    for name, source in sources.items():
        use("install", name, *source, "--verify", *trusted)
        assert api.get("ConfigMap", name)["data"] == {"version": "v1.0.0+7"}

    # The byte is in gzip's header, so the chart still loads.
    changed = bytearray(archive.read_bytes())
    changed[4] ^= 1
    archive.write_bytes(changed)
    publish("repo", "index", site.folder)
    publish("push", archive, folder, PLAIN, *LOGIN)
    for name, source in sources.items():
        assert "sha256 sum does not match" in use.fails("install", f"bad-{name}", *source, "--verify", *trusted)
        assert not api.get("ConfigMap", f"bad-{name}")


def test_what_is_not_soundly_signed_is_refused(hookrun, helm, shop, keys, tmp_path):
    helm("package", shop, *signed_by(keys, "stranger"))
    archive, provenance = tmp_path / "shop-1.0.0+7.tgz", tmp_path / "shop-1.0.0+7.tgz.prov"
    good = provenance.read_text()

    def refusal(keyring="stranger.pub", chart=archive):
        result = hookrun("template", chart, "--verify", "--keyring", keys / keyring, status=1)
        assert result.stdout == "" and result.stderr.count("\n") == 1
        return result.stderr

    for keyring in ("all.pub", "all.asc", "stranger.sec"):
        assert "Team (stranger: é)" in hookrun("verify", archive, "--keyring", keys / keyring).stdout
    assert "is not in the keyring" in refusal("release.pub")
    assert "expired" in refusal("expired")
    assert "revoked" in refusal("revoked")
    assert "failed to load keyring" in refusal("none")
    assert "unpacked charts cannot be verified" in refusal(chart=shop)
    (tmp_path / "rendered.yaml").write_text(hookrun("template", shop).stdout)
    assert "rendered.yaml" in refusal(chart="rendered.yaml")

    for path in (archive, provenance):
        shutil.copy(path, str(path).replace("1.0.0", "2.0.0"))
    assert "for another file" in refusal(chart="shop-2.0.0+7.tgz")
    unsigned = good.partition("\n\n")[2].partition("-----BEGIN")[0]
    for text, message in [(good.replace("A shop", "A scam"), "has been changed"), (good[:-200], "is damaged"),
                          (unsigned, "is damaged"), ("", "is damaged"), (f"{good}\n{good}", "is damaged")]:
        provenance.write_text(text)
        assert message in refusal()

    # Only what is between the marks is signed.
    old_digest = re.search(r"sha256:\w+", good)[0]
    helm("package", shop, "--app-version", "8")
    provenance.write_text(good)
    new_digest = re.findall(r"sha256:\w+", refusal())[-1]
    provenance.write_text(f"{unsigned.replace(old_digest, new_digest)}\n{good}")
    assert "sum does not match" in refusal()
    provenance.unlink()
    assert "has no provenance file" in refusal()


def test_gnupgs_own_keys_are_the_default(hookrun, shop, keys, environment):
    whole_name = "Team (release: é) <release@example.com>"
    hookrun("package", shop, "--sign", "--key", whole_name, "--keyring", keys / "all.sec")
    hookrun("verify", "shop-1.0.0+7.tgz", env={"GNUPGHOME": keys})
    home = environment["HOME"] / ".gnupg"
    home.mkdir()
    shutil.copy(keys / "stranger.pub", home / "pubring.gpg")
    assert "is not in the keyring" in hookrun.fails("verify", "shop-1.0.0+7.tgz")
    assert os.listdir(home) == ["pubring.gpg"]


def test_pull_and_dependencies_take_signatures(hookrun, helm, make_chart, shop, keys, site, registry, tmp_path):
    hookrun("package", shop, *signed_by(keys), "-d", site.folder)
    hookrun("package", shop, "--version", "0.9.0", "-d", site.folder)
    hookrun("repo", "index", site.folder)
    for archive in site.folder.glob("*.tgz"):
        hookrun("push", archive, registry.url, PLAIN, *LOGIN)
    site.rule = needs_login
    verify = ("--verify", "--keyring", keys / "release.pub", PLAIN, *LOGIN)

    for kind, source in (("site", ["shop", "--repo", site.url]), ("registry", [f"{registry.url}/shop"])):
        (tmp_path / "helms").mkdir(exist_ok=True)
        assert hookrun("pull", *source, *verify, "-d", f"{kind}-a").stdout == \
            helm("pull", *source, *verify, "-d", "helms").stdout
        hookrun("pull", *source, "--prov", PLAIN, *LOGIN, "-d", f"{kind}-b")
        for folder in "ab":
            assert sorted(os.listdir(tmp_path / f"{kind}-{folder}")) == sorted(os.listdir(tmp_path / "helms"))
        helm("verify", f"{kind}-b/shop-1.0.0+7.tgz", "--keyring", keys / "release.pub")

        old = (*source, "--version", "0.9.0", "-d", f"{kind}-c")
        assert "has no provenance file" in hookrun.fails("pull", *old, *verify)
        assert not (tmp_path / f"{kind}-c").exists()
        assert "has no provenance file" in hookrun("pull", *old, "--prov", PLAIN, *LOGIN).stderr
        assert os.listdir(tmp_path / f"{kind}-c") == ["shop-0.9.0.tgz"]

        for version, status in (("0.9.0", 1), ("^1", 0)):
            wanted = {"name": "shop", "version": version, "repository": site.url if kind == "site" else registry.url}
            chart = make_chart(name=f"{kind}-app", dependencies=[wanted])
            hookrun("dependency", "build", chart, *verify, status=status)
            assert (chart / "charts/shop-1.0.0+7.tgz").exists() == (status == 0) == (chart / "Chart.lock").exists()

    # A registry that hands out a signed chart for another version is found out.
    site.rule = lambda request: setattr(request, "target", request.target.replace("3.0.0", "1.0.0_7")) or \
        registry.relay(request)
    assert "for another file" in hookrun.fails("pull", f"oci://{site.host}/charts/shop:3.0.0", *verify)


def test_a_push_has_helms_digest(hookrun, helm, shop, keys, registry):
    helm("package", shop, *signed_by(keys))
    ours, helms = (tool("push", "shop-1.0.0+7.tgz", f"{registry.url}/same/", PLAIN, *LOGIN,
                        env={"TZ": "Asia/Tokyo"}).stderr.splitlines() for tool in (hookrun, helm))
    assert ours[0] == f"Pushed: {registry.host}/charts/same/shop:1.0.0_7" and ours[1] == helms[1]

    for arguments, message in [(["shop-1.0.0+7.tgz", registry.url], "registry login"),
                               (["shop-1.0.0+7.tgz", f"{registry.url}:1.0.0"], "with no tag"),
                               (["shop-1.0.0+7.tgz", f"http://{registry.host}"], "repo index"),
                               ([shop, registry.url], "hookrun package"),
                               ([shop / "Chart.yaml", registry.url], "unable to load chart archive")]:
        assert message in hookrun.fails("push", *arguments, PLAIN)


def test_a_push_through_tokens_faults_and_another_hosts_store(hookrun, helm, shop, site, registry, tmp_path):
    hookrun("package", shop)
    faults = iter([(503, {}, b"")] * 2)
    refusal = (400, {}, json.dumps({"errors": [{"code": "TAG_INVALID", "message": "the tag is immutable"}]}).encode())

    def front(request):
        if request.path == "/token":
            scopes = parse_qs(urlsplit(request.target).query)["scope"]
            granted = "push" if "repository:tokens/shop:pull,push" in scopes else "pull"
            return needs_login(request) or (200, {}, json.dumps({"token": granted}).encode())
        if not request.authorization:
            challenge = f'Bearer realm="{site.url}/token",scope="repository:tokens/shop:pull"'
            return 401, {"WWW-Authenticate": challenge}, b""
        if request.method != "HEAD" and request.authorization != "Bearer push":
            return 403, {}, b""
        if request.method == "POST" and request.headers["Content-Length"] != "0":
            return 411, {}, b""
        if "/manifests/" in request.path and (answer := next(faults, None)):
            return answer
        status, headers, body = registry.relay(request)
        return status, {name: value.replace(site.host, store.host) for name, value in headers.items()}, body

    with closing(WebServer(tmp_path)) as store:
        site.rule, store.rule = front, registry.relay
        push = ("push", "shop-1.0.0+7.tgz", f"oci://{site.host}/tokens", PLAIN, *LOGIN)
        hookrun(*push)
        helm("pull", f"oci://{registry.host}/tokens/shop", PLAIN, *LOGIN)
        faults = iter([refusal])
        assert "HTTP 400 (the tag is immutable)" in hookrun.fails(*push)
    assert [request.authorization for request in store.requests] == [None] * 2, "each blob is sent once"
    assert {request.path for request in site.requests if request.authorization == BASIC} == {"/token"}


def undated(path):
    return re.sub(r'((created|generated)"?: )".*"', r"\1", path.read_text())


@pytest.mark.parametrize("flags", [[], ["--json"], ["--url", "https://example.com/My Charts/?token=1"]], ids=str)
def test_an_index_is_helms(hookrun, helm, make_chart, shop, site, tmp_path, flags):
    for version, folder in (("1.10.0", "."), ("1.9.0", "a b"), ("2.0.0-rc.1", "."), ("3.0.0", "too/deep")):
        hookrun("package", shop, "--version", version, "-d", site.folder / folder)
    (site.folder / "junk.tgz").write_text("junk")
    for chart, version in ((shop, "1.10.0"), (shop, "1.9.5"), (make_chart(), "0.1.0")):
        hookrun("package", chart, "--version", version, "--app-version", "old", "-d", "old")
    helm("repo", "index", "old")

    for merge in ([], ["--merge", "old/index.yaml"], ["--merge", "missing.yaml"]):
        assert "leaving out" in hookrun("repo", "index", site.folder, *flags, *merge).stderr
        ours = undated(site.folder / "index.yaml")
        helm("repo", "index", site.folder, *flags, *merge)
        assert ours == undated(site.folder / "index.yaml")


def test_a_merge_loses_nothing(hookrun, shop, site):
    index = site.folder / "index.yaml"
    old = {"name": "shop", "version": "1.0.0+6", "urls": ["old.tgz"], "created": "2020-01-01T00:00:00.5Z"}
    index.write_text(yaml.safe_dump({"apiVersion": "v1", "annotations": {"a": "b"}, "entries": {"shop": [old, None]}}))
    hookrun("package", shop, "-d", site.folder)
    hookrun("repo", "index", site.folder, "--merge", index)
    merged = yaml.safe_load(index.read_text())
    assert merged["annotations"] == {"a": "b"} and merged["entries"]["shop"][1:] == [old]

    for text in ("<html>Not found</html>", "apiVersion: v1\nentries: {shop: 1}", "apiVersion: v1\nentries: ["):
        index.write_text(text)
        assert f"merge failed: {index}" in hookrun.fails("repo", "index", site.folder, "--merge", index)
        assert index.read_text() == text


def test_search_finds_what_helm_finds(hookrun, helm, site, environment):
    assert "no repositories configured" in hookrun.fails("search", "repo")
    charts = {"web": ["1.9.0", "1.10.0", "2.0.0-rc.1", "none"], "cobweb": ["0.1.0"], "db": ["3.0.0"],
              "beta": ["1.0.0-a"]}
    texts = {"web": "Serves pages", "db": "Élite\tstore for the WEB, " + "and more " * 9}
    entries = {name: [{"name": name, "version": each, "appVersion": "1.5", "description": texts.get(name, ""),
                       "keywords": ["tiny", "web tools"], "urls": ["a.tgz"]} for each in versions]
               for name, versions in charts.items()}
    layouts = {"team": yaml.safe_dump, "webs": json.dumps, "flow": lambda index: f"# YAML\n{json.dumps(index)}"}
    for name, dump in layouts.items():
        (site.folder / "index.yaml").write_text(dump({"apiVersion": "v1", "entries": entries}))
        hookrun("repo", "add", name, site.url)

    for arguments in ([], ["WEB"], ["éLITE"], ["team/", "-l", "--devel"], ["tiny", "web", "-o", "yaml"], ["nothing"],
                      ["nothing", "-o", "json"], ["web", "--version", "~1.9", "-o", "json"],
                      ["-r", r"\vteam/(web|db)\v"], ["-r", "^web"],
                      ["db", "--max-col-width", "12"], ["db", "--max-col-width", "0"]):
        assert hookrun("search", "repo", *arguments).stdout == helm("search", "repo", *arguments).stdout, arguments
    assert "no results found" in hookrun.fails("search", "repo", "nothing", "--fail-on-no-result")
    assert "error parsing regexp" in hookrun.fails("search", "repo", "-r", "(")
    assert "neither a version nor a range" in hookrun.fails("search", "repo", "--version", "one")

    (environment["HELM_CACHE_HOME"] / "repository/team-index.yaml").write_text("[")
    result = hookrun("search", "repo", "/db", "-o", "json")
    assert "passing over repository team" in result.stderr
    assert [each["name"] for each in result.json()] == ["flow/db", "webs/db"]


def test_a_starter_gives_what_it_gives_helm(hookrun, helm, make_chart, environment, tmp_path):
    files = {"values.yaml": "name: <CHARTNAME> # kept\n", "README.md": "<CHARTNAME>",
             ".helmignore": "*.bak", "a.bak": ""}
    starter = make_chart(config_map("<CHARTNAME>-<CHARTNAME>"), name="base", files=files, **METADATA)
    shutil.copytree(starter, environment["HELM_DATA_HOME"] / "starters/team/service")
    hookrun("package", starter)
    for number, name in enumerate(("team/service", starter, tmp_path / "base-0.1.0.tgz")):
        made = []
        for tool, folder in ((hookrun, tmp_path / f"ours{number}"), (helm, tmp_path / f"helms{number}")):
            folder.mkdir()
            tool("create", "-p", name, folder / "shop")
            made.append({path.relative_to(folder): path.read_text() for path in folder.rglob("*") if path.is_file()})
        assert made[0] == made[1] and len(made[0]) == 5
    assert "already exists" in hookrun.fails("create", "ours0/shop", "--starter", starter)
    assert "starters/none" in hookrun.fails("create", "shop", "--starter", "none")
    assert not (tmp_path / "shop").exists()


def test_a_plugin_that_helm_signed_is_verified(hookrun, helm, keys, tmp_path):
    write_files(tmp_path / "tool", {"plugin.yaml": {"name": "tool", "version": "1.0.0", "command": "echo ran"}})
    helm("plugin", "package", "tool", *signed_by(keys))
    install = ("plugin", "install", "tool-1.0.0.tgz")
    assert "--verify=false" in hookrun.fails(*install)
    assert "--verify=false" in hookrun.fails(*install, "--keyring", keys / "stranger.pub")
    assert "Plugin Hash Verified" in hookrun(*install, "--keyring", keys / "release.pub").stdout
    assert hookrun("tool").stdout == "ran\n"
