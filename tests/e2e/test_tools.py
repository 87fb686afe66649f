"""The real helmfile, kustomize, kubectl and chart-testing, with a link to hookrun as their `helm`."""
import os
from contextlib import closing

import pytest

from support import eventually
from support.chart_servers import WebServer
from support.charts import config_map, crd, deployment, hook_job, hook_pod, secret, write_chart, write_files
from support.releases import config_maps, statuses, times_created


@pytest.fixture
def path_with(environment, tmp_path_factory):
    """path_with(program) gives a PATH on which `helm` is that program."""
    def make(program):
        folder = tmp_path_factory.mktemp("bin")
        (folder / "helm").symlink_to(program.path)
        return f"{folder}{os.pathsep}{environment['PATH']}"

    return make


@pytest.fixture(autouse=True)
def hookrun_is_helm(hookrun, environment, path_with):
    environment.update(PATH=path_with(hookrun), HELMFILE_UPGRADE_NOTICE_DISABLED=1)


def write_web(folder, *more, **metadata):
    name = "{{ .Release.Name }}"
    objects = [config_map(name, color="{{ .Values.color }}"), secret(name, password="hunter22"),
               hook_job("migrate", "pre-install,pre-upgrade"), hook_pod("check", "test"), *more]
    return write_chart(folder, objects, values={"color": "grey"}, **metadata)


@pytest.fixture
def repository(hookrun, tmp_path):
    hookrun("package", write_web(tmp_path / "source" / "web", files={"crds/a.yaml": crd("Shelf", "example.com")}),
            "-d", "site")
    hookrun("repo", "index", "site")
    with closing(WebServer(tmp_path / "site")) as server:
        yield server.url


def test_helmfile_renders_and_lints(program, helm, path_with, repository, tmp_path):
    write_web(tmp_path / "local")
    write_files(tmp_path, {"helmfile.yaml": {
        "repositories": [{"name": "shop", "url": repository}],
        "releases": [{"name": "a", "namespace": "shop", "chart": "shop/web", "values": [{"color": "red"}]},
                     {"name": "b", "chart": "./local", "set": [{"name": "color", "value": "tan"}]}]}})
    helmfile = program("helmfile")
    rendered = helmfile("template").stdout
    assert "red" in rendered and "tan" in rendered
    assert rendered == helmfile("template", env={"PATH": path_with(helm)}).stdout
    assert helmfile("lint").stdout.count("1 chart(s) linted, 0 chart(s) failed") == 2


def test_helmfile_through_the_life_of_a_release(program, api, namespace, environment, tmp_path):
    def describe(color, **fields):
        write_files(tmp_path, {"helmfile.yaml": {"releases": [
            {"name": "app", "namespace": namespace, "chart": "./web", "values": [{"color": color}], **fields}]}})

    helmfile = program("helmfile")
    write_web(tmp_path / "web")
    describe("red")
    shown = helmfile("diff", "--detailed-exitcode", status=2).stdout
    assert f"{namespace}, app, ConfigMap (v1) has been added:" in shown and "hunter22" not in shown
    helmfile("apply")
    helmfile("apply")
    assert statuses(api) == ["deployed"]

    describe("blue")
    # For this flag helmfile asks the plugin folder for a version, as hookrun-diff(1) says.
    write_files(environment["HELM_DATA_HOME"], {"plugins/diff/plugin.yaml": "{name: diff, version: 3.13.0}"})
    shown = helmfile("apply", "--suppress-output-line-regex", "kind:").stdout
    assert "-   color: 'red'\n+   color: 'blue'\n" in shown and "kind:" not in shown
    assert statuses(api) == ["superseded", "deployed"]

    describe("blue", strategicMergePatches=[config_map("app", size="large")], jsonPatches=[{
        "target": {"version": "v1", "kind": "ConfigMap", "name": "app"},
        "patch": [{"op": "add", "path": "/data/shape", "value": "round"}]}])
    helmfile("sync")
    assert api.get("ConfigMap", "app")["data"] == {"color": "blue", "size": "large", "shape": "round"}
    assert "Succeeded" in helmfile("test").stderr
    helmfile("destroy")
    assert statuses(api) == config_maps(api) == []


@pytest.mark.parametrize("command", ["kustomize build", "kubectl kustomize"])
def test_kustomize_prints_the_same_bytes(program, helm, helm3, path_with, repository, tmp_path, command):
    def build(folder, **options):
        write_web(tmp_path / folder / "charts" / "local", deployment("server"))
        write_files(tmp_path / folder, {"kustomization.yaml": {"helmCharts": [
            {"name": "local", "releaseName": "a", "namespace": "one", "valuesInline": {"color": "red"},
             "kubeVersion": "1.34", "apiVersions": ["example.com/v1"], "skipTests": True},
            {"name": "web", "repo": repository, "version": "0.1.0", "releaseName": "b", "includeCRDs": True,
             "skipHooks": True, "namespace": "two"}]}})
        name, verb = command.split()
        return program(name)(verb, "--enable-helm", folder, **options).stdout

    ours = build("ours")
    assert "color: red" in ours and "kind: CustomResourceDefinition" in ours
    assert ours == build("theirs", env={"PATH": path_with(helm3 if "kubectl" in command else helm)})


def test_chart_testing(program, api, namespace, record, tmp_path):
    """ct may drop the last output of a program that it runs, so only its own words and the cluster are looked at."""
    def git(*words):
        program("git")("-c", "user.name=ci", "-c", "user.email=ci@example.com", *words)

    write_web(tmp_path / "charts" / "web")
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "first")
    git("remote", "add", "origin", tmp_path)
    git("fetch")
    write_web(tmp_path / "charts" / "web", config_map("more"), version="0.1.1")
    git("commit", "-am", "second")

    ct = program("ct")
    lint = ["lint", "--target-branch", "main", "--validate-maintainers=false", "--validate-chart-schema=false",
            "--validate-yaml=false"]
    assert "All charts linted successfully" in ct(*lint).stdout
    seen = record("ConfigMap", "Pod")
    said = ct("install", "--upgrade", "--target-branch", "main", "--namespace", namespace).stdout
    assert "Testing upgrades of chart" in said and "All charts installed successfully" in said
    eventually(lambda: times_created(seen, "ConfigMap", "more") and times_created(seen, "Pod", "check"))
    assert not api.names("Secret", "owner=helm")

    write_files(tmp_path / "charts" / "web", {"templates/bad.yaml": "{{ nonsense }}"})
    assert "failed linting charts" in ct(*lint, status=1).stderr
