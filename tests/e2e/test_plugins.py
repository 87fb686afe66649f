"""Plugins of each type and format, under hookrun and under Helm, and their installing, updating and removing."""
import gzip
import io
import os
import shutil
import signal
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from support.chart_servers import WebServer
from support.charts import config_map, hook, to_bytes, write_files

# Prints its arguments and Helm's variables, one to a line.
SHOW = """#!/bin/sh
printf '[%s]\\n' "$@"
env | grep -E '^(HELM_|KUBECONFIG)' | grep -v ^HELM_BIN= | sort
exit ${STATUS:-0}
"""
# Serves SCHEME://HOST/PATH from ./site/PATH, and logs what it was given.
GET = """#!/bin/sh
for url; do :; done
{ printf '[%s]' "$@"; echo " $HELM_PLUGIN_USERNAME:$HELM_PLUGIN_PASSWORD $HELM_NAMESPACE"; } >>"$LOG"
path=${url#*://*/}
cat "$SITE/${path%%\\?*}"
"""
RUN = "$HELM_PLUGIN_DIR/run"
HOSTILE = ["a b", "$HOME", "$(touch x)", "; touch x", "'", "*", "\n"]


def new_format(name, type, config=None, **runtime):
    return {"apiVersion": "v1", "name": name, "version": "1.0.0", "type": type, "runtime": "subprocess",
            "config": config or {}, "runtimeConfig": runtime}


def old_format(name, **fields):
    return {"name": name, "version": "1.0.0", **fields}


def write_plugin(folder, manifest, script=SHOW):
    write_files(folder, {"plugin.yaml": manifest, "run": script})
    (folder / "run").chmod(0o755)
    return folder


@pytest.fixture
def plugins(environment):
    return environment["HELM_DATA_HOME"] / "plugins"


@pytest.fixture
def add(plugins):
    return lambda manifest, script=SHOW: write_plugin(plugins / f"helm-{manifest['name']}", manifest, script)


COMMANDS = {
    "old": old_format("peek", command=RUN + " one  $HELM_PLUGIN_NAME-${HELM_NAMESPACE} $UNSET $1 $"),
    "old by platform": old_format("peek", platformCommand=[
        {"command": "false"}, {"os": "windows", "command": "false"},
        {"os": "Linux", "command": RUN, "args": ["a b", "$HELM_PLUGIN_NAME", 7]},
        {"os": "linux", "arch": "none", "command": "false"}, {"os": "linux", "command": "false"}]),
    "old without arguments": old_format("peek", command=RUN, ignoreFlags=True),
    "new": new_format("peek", "cli/v1", platformCommand=[{"command": "sh", "args": [RUN]}]),
    "new with usage": new_format("other", "cli/v1", {"usage": "peek [flags]"}, platformCommand=[{"command": RUN}]),
}


@pytest.mark.parametrize("manifest", COMMANDS.values(), ids=COMMANDS)
def test_a_command_gets_what_helm_gives_it(hookrun, helm, add, manifest, tmp_path):
    add(manifest)
    for words in (["peek", *HOSTILE, "--help", "--color", "-v"],
                  ["-n", "shop", "--kube-context=c", "peek", "up", "--debug", "--kubeconfig", "k", "--qps", "2", "-f"],
                  ["peek", "-nshop", "--burst-limit=5", "--kube-token", "t", "--", "--registry-config", "r"]):
        ours, theirs = (tool(*words, status=7, env={"STATUS": 7}) for tool in (hookrun, helm))
        assert ours.stdout == theirs.stdout and "HELM_PLUGIN_DIR=" in ours.stdout
    assert not (tmp_path / "x").exists()


def test_a_command_has_our_streams_and_signals_and_can_call_us(hookrun, add):
    add(old_format("call", command=RUN), """#!/bin/sh
cat; cd /; PATH= "$HELM_BIN" version --short; "$HELM_BIN" env HELM_NAMESPACE; yes | head -n 1
trap 'kill $!; exit 9' TERM; sleep 100 & echo ready >&2; wait
""")
    running = hookrun.start("call", "-n", "shop", input="typed\n")
    running.wait_for("ready")
    running.signal(signal.SIGTERM)
    result = running.wait(status=9)
    assert result.stdout == f"typed\n{hookrun('version', '--short').stdout}shop\ny\n" and result.stderr == "ready\n"


def test_which_command_wins(hookrun, add, program, tmp_path):
    for name in ("version", "logs", "diff"):
        add(old_format(name, command=f"echo plugin {name}"))
    (tmp_path / "helm").symlink_to(hookrun.path)
    as_helm = program(tmp_path / "helm")
    assert as_helm("version", "--short").stdout.startswith("v4.2.0+hookrun.")
    assert as_helm("logs").stdout == "plugin logs\n" and "requires" in hookrun.fails("logs")
    assert as_helm("diff").stdout == hookrun("diff").stdout == "plugin diff\n"
    assert "requires" in as_helm.fails("logs", env={"HELM_NO_PLUGINS": 1})


def test_help_and_completion_know_of_plugins(hookrun, add):
    add(old_format("vault", command="true", usage="in short\nmore", description="at length"))
    assert hookrun("help", "vault").stdout.startswith("at length\n")
    assert hookrun("__complete", "--", "va").stdout == "vault\tin short\n"


def test_env_is_helms(hookrun, helm):
    for words, env in (([], {}), (["-n", "shop", "--kubeconfig", "k", "--qps", "1.5"], {"HELM_PLUGINS": "a:b"}),
                       ([], {"HELM_DATA_HOME": None, "HELM_KUBEASGROUPS": "a,b", "HELM_MAX_HISTORY": 3})):
        ours, theirs = (tool("env", *words, env=env).stdout.splitlines() for tool in (hookrun, helm))
        assert ours == [f'HELM_BIN="{os.path.realpath(hookrun.path)}"', *theirs[1:]]
    assert hookrun("env", "HELM_QPS").stdout == "0.00\n" and hookrun("env", "NONE").stdout == "\n"


DOWNLOADERS = {
    "old": old_format("vault", downloaders=[
        {"command": "none", "protocols": ["other"]}, {"command": "run first", "protocols": ["git+vault"]}]),
    "new": new_format("vault", "getter/v1", {"protocols": ["git+vault"]}, protocolCommands=[
        {"protocols": ["git+vault"], "platformCommand": [{"command": "run", "args": ["$HOME"]}]}]),
}


@pytest.fixture
def site(helm, make_chart, environment, tmp_path):
    environment.update(SITE=tmp_path / "site", LOG=tmp_path / "log")
    helm("package", make_chart(config_map("web", color="{{ .Values.color }}"), name="web"), "-d", "site/r@charts")
    helm("repo", "index", "site/r@charts")
    return write_files(tmp_path / "site", {"values.yaml": {"color": "red"}, "word": "blue"})


@pytest.mark.parametrize("manifest", DOWNLOADERS.values(), ids=DOWNLOADERS)
def test_a_downloader_gets_what_helm_gives_it(hookrun, helm, add, manifest, site, make_chart, tmp_path):
    add(manifest, GET)
    url = "git+vault://host/r@charts?ref=main"

    def use(tool):
        env = {name: tmp_path / Path(tool.path).name / name for name in ("HELM_CACHE_HOME", "HELM_CONFIG_HOME")}
        make_chart(name="parent", dependencies=[{"name": "web", "version": "0.1.0", "repository": url}])
        outputs = [tool(*words, "-n", "shop", env={**env, "HELM_CONTENT_CACHE": tmp_path / f"{index}{id(tool)}"}).stdout
                   for index, words in enumerate([
                       ["template", "a", "git+vault://host/r@charts/web-0.1.0.tgz?ref=main"],
                       ["repo", "add", "vault", url, "--username", "ci", "--password", "pw"],
                       ["template", "a", "vault/web", "-f", "git+vault://host/values.yaml?a=%2F&b=$(x)"],
                       ["template", "a", "vault/web", "--set-file", "color=git+vault://../word"],
                       ["dependency", "update", "parent"],
                       ["template", "a", "parent"]])]
        calls = set((tmp_path / "log").read_text().splitlines())
        (tmp_path / "log").unlink()
        return outputs[:4] + outputs[5:], calls

    ours = use(hookrun)
    assert ours == use(helm)
    assert "red" in ours[0][2] and "blue" in ours[0][3] and "kind: ConfigMap" in ours[0][4]


def test_an_old_plugin_is_both_a_command_and_a_downloader(hookrun, helm3, add, site):
    add({**DOWNLOADERS["old"], "command": "echo hello"}, GET)
    for words in (["vault", "there"], ["template", "a", "web", "-f", "git+vault://host/values.yaml"]):
        assert hookrun(*words).stdout == helm3(*words).stdout
    assert "0 chart(s) failed" in hookrun("lint", "web", "-f", "git+vault://host/values.yaml").stdout


def test_a_downloader_may_pack_anew_and_keeps_credentials_at_home(hookrun, add, site, tmp_path):
    add(DOWNLOADERS["old"], GET)
    index, archive = site / "r@charts/index.yaml", site / "r@charts/web-0.1.0.tgz"
    index.write_text(index.read_text().replace("- web-", "- git+vault://elsewhere/r@charts/web-"))
    archive.write_bytes(gzip.compress(gzip.decompress(archive.read_bytes()), mtime=1))
    hookrun("repo", "add", "vault", "git+vault://host/r@charts", "--username", "ci", "--password", "pw")
    assert "packed it anew" in hookrun("pull", "vault/web").stderr
    assert (tmp_path / "web-0.1.0.tgz").read_bytes() == archive.read_bytes()
    assert [line.split()[-2] for line in (tmp_path / "log").read_text().splitlines()] == ["ci:pw", ":"]


def test_a_downloader_may_call_us_to_make_its_repository(hookrun, add, site):
    """The calls are those that a plugin for git makes of a checkout."""
    add(DOWNLOADERS["old"], """#!/bin/sh -e
"$HELM_BIN" version -c --short | grep -q ^v3
folder=$(mktemp -d -p .) file=${5%%\\?*}
{ "$HELM_BIN" inspect chart web; "$HELM_BIN" dependency update web; "$HELM_BIN" package web -d "$folder"
  "$HELM_BIN" repo index --url="git+vault:///r@charts?ref=v1&sparse=0" "$folder"; } >/dev/null
echo "$5" >>"$LOG"; cat "$folder/${file##*/}"
""")
    assert "kind: ConfigMap" in hookrun("template", "web", "--repo", "git+vault:///r@charts?ref=v1").stdout
    assert (site.parent / "log").read_text().split() == [
        "git+vault:///r@charts/index.yaml?ref=v1", "git+vault:///r@charts/web-0.1.0.tgz?ref=v1&sparse=0"]


def test_a_download_that_fails_stops_the_command(hookrun, add, site):
    add(DOWNLOADERS["old"], GET)
    error = hookrun.fails("template", "web", "-f", "git+vault://me:hidden@host/none.yaml?token=hidden")
    assert 'git+vault://host/none.yaml: plugin "vault"' in error and "status 1" in error and "hidden" not in error
    assert "no plugin downloads s3:// URLs" in hookrun.fails("template", "web", "-f", "s3://host/values.yaml")
    assert "no plugin downloads s3:// URLs" in hookrun.fails("repo", "add", "a", "s3://host")


def test_a_post_renderer_is_a_plugin_or_else_an_executable(hookrun, helm, add, make_chart):
    chart = make_chart(config_map("a", color="red"), hook(config_map("b", color="red")),
                       files={"templates/two.yaml": [config_map("c"), config_map("d")]})
    words = ["template", "web", chart, "--post-renderer", "sed", "--post-renderer-args", "s/red/pale sky/"]
    add(old_format("sed", command="false"))
    assert 'the executable "sed"' in hookrun(*words).stderr

    add(new_format("sed", "postrenderer/v1", platformCommand=[{"command": RUN, "args": ["$HELM_PLUGIN_NAME"]}]),
        '#!/bin/sh\nsed "$2"; printf -- "---\\napiVersion: v1\\nkind: Secret\\nmetadata:\\n  name: $1\\n"')
    ours = hookrun(*words)
    assert 'the plugin "sed"' in ours.stderr and ours.stdout.count("pale sky") == 2
    assert ours.stdout == helm(*words).stdout


@pytest.mark.parametrize("manifest, message", [
    ("name: [", "plugin.yaml:"),
    ("name: bad\nname: bad", "plugin.yaml:2"),
    ("- a", "must be a map"),
    (old_format("../bad", command="true"), "name must be made of"),
    (old_format("bad", command=["true"]), "command must be a string"),
    (old_format("bad", platformCommand=["true"]), "each of platformCommand must be a map"),
    (new_format("bad", "other/v1"), "type must be"),
    ({**new_format("bad", "cli/v1"), "apiVersion": "v2"}, "apiVersion must be v1"),
    ({**new_format("bad", "cli/v1"), "runtime": "extism/v1"}, "Wasm plugins (runtime extism/v1) are not supported")])
def test_a_broken_plugin_spoils_only_itself(hookrun, add, plugins, manifest, message, tmp_path):
    add(old_format("good", command="echo fine"))
    assert message in hookrun.fails("plugin", "install", write_plugin(tmp_path / "bad", manifest))
    assert os.listdir(plugins) == ["helm-good"]

    write_plugin(plugins / "bad", manifest)
    result = hookrun("good")
    assert (result.stdout, result.stderr) == ("fine\n", "")
    listing = hookrun("plugin", "list")
    assert "good" in listing.stdout and "bad" not in listing.stdout and message in listing.stderr
    assert message in hookrun.fails("bad")
    hookrun("plugin", "uninstall", "bad")
    assert os.listdir(plugins) == ["helm-good"]


def test_a_command_that_uses_no_plugin_reads_none(hookrun, plugins, make_chart):
    (plugins / "trap").mkdir(parents=True)
    os.mkfifo(plugins / "trap" / "plugin.yaml")  # whoever opens it waits for ever
    hookrun("template", make_chart(config_map("a")), "--post-renderer", shutil.which("cat"), timeout=60)
    hookrun("env", timeout=60)


HOOKED = old_format("tool", command=RUN, hooks={
    event: f'cd "$HELM_PLUGIN_DIR" && echo {event} "$(basename "$PWD")"' for event in ("install", "update", "delete")})


def test_install_from_a_folder_as_helm_does(hookrun, helm, plugins, tmp_path):
    hooks = {"install": [{"command": RUN, "args": ["$HELM_PLUGIN_NAME"]}]}
    new = {**new_format("new", "cli/v1", platformHooks=hooks), "sourceURL": "there"}
    sources = [write_plugin(tmp_path / "helm-tool", HOOKED),
               write_plugin(tmp_path / "old", old_format("old", command=RUN, platformHooks=hooks)),
               write_plugin(tmp_path / "new", new),
               write_plugin(tmp_path / "vault", DOWNLOADERS["old"])]
    said = [hookrun("plugin", "install", source.name).stdout.splitlines()[0] for source in sources]
    assert said == ["install helm-tool", "[old]", "[$HELM_PLUGIN_NAME]", "Installed plugin: vault"]
    assert "already exists" in hookrun.fails("plugin", "install", shutil.copytree(sources[0], tmp_path / "twin"))
    assert "did not come from git" in hookrun.fails("plugin", "update", "tool")

    result = hookrun("plugin", "uninstall", "none", "tool", status=1)
    assert result.stdout == "delete helm-tool\nUninstalled plugin: tool\n" and "none not found" in result.stderr
    assert sorted(os.listdir(plugins)) == ["new", "old", "vault"] and (sources[0] / "run").exists()
    for words in (["plugin", "list"], ["plugin", "ls", "--type", "getter/v1"]):
        assert hookrun(*words).stdout == helm(*words).stdout


def test_a_failing_install_hook_installs_nothing(hookrun, plugins, tmp_path):
    source = write_plugin(tmp_path / "tool", old_format("tool", command=RUN, hooks={"install": "exit 3"}))
    assert "install hook" in hookrun.fails("plugin", "install", source)
    assert os.listdir(plugins) == [] and (source / "run").exists()


def write_archive(path, files):
    """Each of `files` is contents, or the fields of a tar header."""
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, contents in files.items():
            member = tarfile.TarInfo(name)
            member.mode = 0o4777 if name.endswith("run") else 0o600
            if isinstance(contents, tuple):
                member.type, member.linkname, contents = *contents, ""
            member.size = len(to_bytes(contents))
            archive.addfile(member, io.BytesIO(to_bytes(contents)))
    return path


@pytest.mark.parametrize("top", ["", "./", "helm-tool-1.0/"])
def test_install_from_an_archive(hookrun, helm, plugins, tmp_path, top):
    files = {"plugin.yaml": HOOKED, "run": SHOW, "bin/run": bytes(6 << 20), "test/plugin.yaml": "other"}
    write_archive(tmp_path / "tool.tgz", {top + name: contents for name, contents in files.items()})
    shutil.copy(tmp_path / "tool.tgz", tmp_path / "latest")
    with closing(WebServer(tmp_path)) as server:
        for source in ("tool.tgz", f"{server.url}/tool.tgz", f"{server.url}/latest"):
            result = hookrun("plugin", "install", source)
            assert result.stdout == "install tool\nInstalled plugin: tool\n" and "not signed" in result.stderr
            assert (plugins / "tool" / "run").stat().st_mode & 0o7022 == 0
            assert helm("tool", "a").stdout.startswith("[a]")
            hookrun("plugin", "uninstall", "tool")
        assert "404" in hookrun.fails("plugin", "install", f"{server.url}/none.tgz")
    assert "tool.tgz" in hookrun.fails("plugin", "install", "tool.tgz", "--verify")
    assert os.listdir(plugins) == []


@pytest.mark.parametrize("name, contents, message", [
    ("tool/../../../escaped", "", "parent directory"),
    ("tool\\..\\..\\escaped", "", "parent directory"),
    ("{home}/escaped", "", "absolute path"),
    ("tool/link", (tarfile.SYMTYPE, ".."), "a link or a special file"),
    ("tool/link", (tarfile.LNKTYPE, "tool/run"), "a link or a special file"),
    ("tool/data", 6 << 20, "maximum file size of 5 MiB"),
    ("tool/bomb", 101 << 20, "maximum size of 100 MiB")])
def test_a_bad_archive_installs_nothing(hookrun, plugins, environment, tmp_path, name, contents, message):
    files = {"tool/plugin.yaml": HOOKED, "tool/run": SHOW,
             name.format(home=environment["HOME"]): bytes(contents) if isinstance(contents, int) else contents}
    assert message in hookrun.fails("plugin", "install", write_archive(tmp_path / "tool.tgz", files))
    assert os.listdir(plugins) == [] and not list(environment["HOME"].rglob("escaped"))


def test_install_and_update_from_git(hookrun, helm, program, plugins, tmp_path):
    def git(*words):
        program("git")("-C", "helm-tool", "-c", "user.name=ci", "-c", "user.email=ci@example.com", *words)

    def commit(version):
        write_plugin(tmp_path / "helm-tool", HOOKED, f"#!/bin/sh\necho {version}\n")
        git("add", ".")
        git("commit", "-m", version)

    (tmp_path / "helm-tool").mkdir()
    git("init")
    for version in ("v1.2.0", "v1.10.0", "v2.0.0"):
        commit(version)
        git("tag", version)
    git("branch", "stable", "v1.2.0")
    url = f"file://{tmp_path}/helm-tool"

    for version, expected in (("v1.2.0", "v1.2.0"), ("1.2.0", "v1.2.0"), ("^1", "v1.10.0"), ("stable", "v1.2.0")):
        hookrun("plugin", "install", url, "--version", version, env={"GIT_DIR": tmp_path / "helm-tool/.git"})
        hookrun("plugin", "update", "tool")
        assert hookrun("tool").stdout == f"{expected}\n"
        hookrun("plugin", "uninstall", "tool")
    assert 'fits version "^3"' in hookrun.fails("plugin", "install", url, "--version", "^3")
    assert "no signature" in hookrun.fails("plugin", "install", url, "--verify")
    assert os.listdir(plugins) == []

    assert hookrun("plugin", "install", url, "--verify=false").stderr == ""
    for tool, version in ((hookrun, "v3"), (helm, "v4")):
        commit(version)
        assert tool("plugin", "update", "tool").stdout == "update helm-tool\nUpdated plugin: tool\n"
        assert hookrun("tool").stdout == f"{version}\n"
    (plugins / "helm-tool" / "run").write_text("mine")
    assert "were modified" in hookrun.fails("plugin", "update", "tool")
