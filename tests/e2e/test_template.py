"""hookrun template and hookrun show print what Helm prints."""
import json
import sys

import pytest

from support.charts import config_map, crd, deployment, hook, hook_job, resource, secret, write_chart, write_files
from support.proxy import answer, first

OBJECTS = r"""
{{- define "who" }}parent{{ end -}}
kind: Report
release: {{ toJson .Release }}
chart: {{ toJson .Chart }}
template: {{ toJson .Template }}
types: {{ range . }}{{ typeOf . | quote }}{{ break }}{{ end }} # {{ typeOf . }} {{ typeOf .Values }} {{ typeOf .Files }}
# {{ typeOf .Values.db }} {{ .Values.AsMap | dig "size" 0 }} {{ .Values.Table "db" }} {{ .Values.PathValue "db.port" }}
# {{ .Values.YAML | quote }} {{ .Subcharts.db.Chart.Name }} {{ .Subcharts.db.Values.port }} {{ len .Subcharts }}
# {{ typeOf .Subcharts.db }} {{ typeOf .Subcharts.db.Values }} {{ .Subcharts.db.Values.AsMap | dig "port" 0 }}
# {{ $_ := set .Values.AsMap "a" 1 }}{{ $_ := set (.Values.Table "db") "b" 2 }}{{ printf "%#v" .Values }}
{{- with .Capabilities }}
# {{ .KubeVersion }} {{ .KubeVersion.GitVersion }} {{ toJson .KubeVersion }} {{ toString .KubeVersion }}
# {{ (dict "k" .KubeVersion).k }} {{ default 1 .KubeVersion }} {{ tpl "{{ . }}" .KubeVersion }} {{ html .KubeVersion }}
# {{ $k := .KubeVersion }}{{ $k }} {{ or $k 1 }} {{ (dict "c" .).c.KubeVersion }} {{ (list $k | first).Version }}
# {{ toYamlPretty .KubeVersion | quote }} {{ toToml .KubeVersion | quote }}
# {{ .APIVersions }} {{ .APIVersions.Has "apps/v1" }} {{ .APIVersions.Has "x/v1" }} {{ .Copy.KubeVersion.Minor }}
# {{ semverCompare "~4.2" .HelmVersion.Version }}
{{- end }}
# {{ lookup "v1" "Secret" "" "" }} {{ getHostByName "localhost" | quote }}
# {{ .Files.Get "conf/a.ini" | quote }} {{ .Files.GetBytes "conf/a.ini" }} {{ .Files.Get "none" | quote }}
# {{ .Files.Lines "conf/a.ini" | toJson }} {{ .Files.Lines "none" }} {{ (.Files.Glob "none").AsConfig }}
# {{ (.Files.Glob "conf/*").AsConfig | quote }} {{ (.Files.Glob "conf/*").AsSecrets | quote }}
{{- range list "**" "*" "conf/**" "**.ini" "**/*.ini" "conf/**/a.ini"
    "conf/?.{ini,txt}" "{conf/{a,b}*,R*}" "conf/[!a]*" "[" }}
# {{ . }}:{{ range $name, $_ := $.Files.Glob . }} {{ $name }}{{ end }}
{{- end }}
"""


@pytest.fixture
def chart(make_chart):
    """A little of everything."""
    dependencies = [{"name": "db", "version": "0.x"}, {"name": "kit", "version": "*"}]
    folder = make_chart(
        deployment("web"), secret("key", a="b"), resource("x/v1", "Zebra", "z"), resource("x/v1", "Ant", "a"),
        hook_job("migrate", "Pre-Install, post-upgrade", weight=-5), hook(config_map("probe"), "test-success"),
        values={"size": 3, "db": {"port": 5432}}, dependencies=dependencies, appVersion=1.10, keywords=["a", 1],
        description="two\nlines\a", maintainers=[{"name": "team"}], annotations={"built": True}, files={
            "templates/objects.yaml": OBJECTS, "templates/NOTES.txt": "notes", "templates/blank.yaml": " \n",
            "templates/upper.yaml": "Kind: Namespace",
            "templates/.swap.yaml": "{{", "templates/_partial.yaml": "kind: Hidden",
            "templates/split.yaml":
                "\n---\n\n# only a comment\n---\n---\nkind: Secret  \n\n--- # c\nkind: Pod\n---x: 1\n\n",
            "templates/deep/er.yaml": '# {{ $_ := set .Values "seen" 1 }}{{ include "who" . }} {{ include "kit" . }}',
            "templates/after.yaml": "# {{ .Values.seen }}", "README.md": "read me",
            "conf/a.ini": "x = 1\n\ny = 2\n", "conf/b.txt": "é", "conf/more/c.ini": "", "notes.bak": "", "tmp/x": "",
            ".helmignore": "# comment\n*.bak\n/tmp/\n",
            "crds/thing.yaml": crd("Thing", "example.com"), "crds/x.txt": ""})
    write_chart(folder / "charts" / "db", [config_map("db")], values={"port": 1}, files={
        "templates/who.yaml":
            '{{ define "who" }}child{{ end }}# {{ include "who" . }} {{ typeOf .Values }} {{ .Template }}',
        "crds/b.yaml": "---\nkind: CustomResourceDefinition\n", "templates/NOTES.txt": "child notes"})
    write_chart(folder / "charts" / "kit", [config_map("never")], type="library",
                files={"templates/_kit.tpl": '{{ define "kit" }}kit{{ end }}'})
    return folder


@pytest.mark.parametrize("flags", [
    [], ["web", "-n", "shop", "--is-upgrade", "--include-crds", "--skip-tests"], ["--no-hooks", "-g"],
    ["--kube-version", "v1.29.4-gke.1", "-a", "x/v1,y/v1", "--name-template", '{{ lower "Made" }}'],
    ["-s", "templates/split.yaml", "-s", "charts/*/templates/*", "-s", "templates/*-job.yaml"],
], ids=" ".join)
def test_output(hookrun, helm, chart, flags):
    assert hookrun("template", *flags, chart).stdout == helm("template", *flags, chart).stdout


def test_an_archive_that_helm_packaged(hookrun, helm, chart):
    helm("package", chart / "charts" / "db", "-d", chart / "charts")
    (chart / "charts" / "db").rename(chart / "charts" / "_db")
    helm("package", chart)
    assert hookrun("template", "app-0.1.0.tgz").stdout == helm("template", "app-0.1.0.tgz").stdout


def test_a_v1_chart(hookrun, helm, make_chart):
    requirements = {"dependencies": [{"name": "db", "version": "*", "alias": "store"}]}
    chart = make_chart(apiVersion=None, files={
        "requirements.yaml": requirements, "requirements.lock": {**requirements, "generated": "2020-01-02T03:04:05Z"},
        "templates/a.yaml": "# {{ toJson .Chart }} {{ toJson .Files }}"})
    write_chart(chart / "charts" / "db", [config_map("{{ .Chart.Name }}")])
    assert hookrun("template", chart).stdout == helm("template", chart).stdout


@pytest.mark.parametrize("flag", ["--release-name", "--include-crds"])
def test_output_dir(hookrun, helm, chart, tmp_path, flag):
    def written(run, name):
        out = run("template", chart, "--output-dir", "out", flag).stdout
        folder = (tmp_path / "out").rename(tmp_path / name)
        return out, {path.relative_to(folder): path.read_text() for path in folder.rglob("*.yaml")}

    assert written(hookrun, "ours") == written(helm, "theirs")


@pytest.mark.parametrize("arguments", [
    ["all"], ["chart"], ["values"], ["readme"], ["crds"],
    ["values", "--jsonpath", r"""<{.db}|{$.db['port']}|{..port}|{.db.*}>{"\n"}"""],
], ids=" ".join)
def test_show(hookrun, helm, chart, arguments):
    assert hookrun("show", *arguments, chart).stdout == helm("show", *arguments, chart).stdout


def test_jsonpath_in_lists(hookrun, make_chart):
    show = ["show", "values", make_chart(values={"a": [{"b": "x"}, {"b": 2}]}), "--jsonpath"]
    assert hookrun(*show, "{.a[*].b},{.a[-1]}").stdout == 'x 2,{"b":2}'
    for template, complaint in [("{.a[2]}", "out of bounds"), ("{.a[?(@.b)]}", "not supported"), ("{.a", "not closed")]:
        assert complaint in hookrun.fails(*show, template)


@pytest.mark.parametrize("metadata, template", [
    ({"version": None}, ""), ({"version": "one"}, ""), ({"type": "other"}, ""), ({"type": "library"}, ""),
    ({"keywords": "a"}, ""), ({"deprecated": "maybe"}, ""), ({"maintainers": [None]}, ""),
    ({"maintainers": [{"name": []}]}, ""), ({"kubeVersion": "<1.20"}, ""), ({"dependencies": [None]}, ""),
    ({"dependencies": [{"name": "a", "alias": "a b"}]}, ""), ({"dependencies": [{"name": "a"}, {"name": "a"}]}, ""),
    ({}, "words"), ({}, "a: b: c"), ({}, "kind: []"), ({}, "metadata: x"), ({}, "metadata: {annotations: {a: {}}}"),
    ({}, '{{ required "give a name" .Values.name }}'), ({}, '{{ .Values.Table "a" }}'),
    ({}, '{{ .Values.PathValue "a" }}'), ({}, '{{ (dict "k" .Capabilities.KubeVersion).k.GitVersion }}'),
], ids=str)
def test_a_refusal_is_in_helms_words(hookrun, helm, make_chart, metadata, template):
    chart = make_chart(files={"templates/a.yaml": template}, **metadata)
    ours, theirs = (run.fails("template", chart).partition("\nUse --debug")[0].strip() for run in (hookrun, helm))
    assert ours == theirs


@pytest.mark.parametrize("arguments, complaint", [
    (["nowhere/"], "not found"), (["Web", "app"], "invalid release name"),
    (["web", "app", "-g"], "also specify a name"),
    (["app", "-s", "templates/none.yaml"], "could not find template"), (["app", "--kube-version", "1"], "invalid kube"),
    (["app", "--set", "db=1"], "type mismatch on db"), (["app", "-f", "none.yaml"], "none.yaml"),
], ids=str)
def test_bad_arguments(hookrun, chart, arguments, complaint):
    assert complaint in hookrun.fails("template", *arguments)


def test_a_missing_dependency_is_named(hookrun, make_chart):
    assert "missing in charts/ directory: db" in hookrun.fails("template", make_chart(dependencies=[{"name": "db"}]))


def test_the_schemas_of_subcharts_are_checked(hookrun, helm, chart):
    write_files(chart, {"values.schema.json": '{"required": ["a"]}',
                        "charts/db/values.schema.json": '{"required": ["b"]}'})
    assert hookrun.fails("template", chart).strip() == helm.fails("template", chart).strip()
    hookrun("template", chart, "--skip-schema-validation")


def test_an_unknown_hook_event_is_dropped_with_a_warning(hookrun, helm, make_chart):
    chart = make_chart(config_map("kept"), hook_job("lost", "pre-instal"))
    result = hookrun("template", chart)
    assert result.stdout == helm("template", chart).stdout
    assert 'Job/lost is left out, because "pre-instal" is not a hook event' in result.stderr


def test_debug_prints_invalid_yaml(hookrun, helm, make_chart):
    chart = make_chart(files={"templates/bad.yaml": "a: b: {{ 1 }}\n"})
    assert hookrun("template", chart, "--debug", status=1).stdout == helm("template", chart, "--debug", status=1).stdout


def test_dns_is_used_when_asked_for(hookrun, make_chart):
    chart = make_chart(files={"templates/a.yaml": 'address: {{ getHostByName "127.0.0.1" }}'})
    assert hookrun("template", chart, "--enable-dns").documents() == [{"address": "127.0.0.1"}]


def post_renderer(expression):
    code = f"import sys; text = sys.stdin.read(); print({expression}, end='')"
    return ["--post-renderer", sys.executable, "--post-renderer-args=-c", "--post-renderer-args", code]


def test_a_post_renderer_sees_objects_and_hooks(hookrun, make_chart):
    chart = make_chart(config_map("old-a"), hook_job("old-b"))
    plain = hookrun("template", chart).stdout
    changed = hookrun("template", chart, *post_renderer("text.replace('old-', 'new-')")).stdout
    assert changed.split() == plain.replace("old-", "new-").split()
    added = hookrun("template", chart, *post_renderer(r"text + '---\nkind: Namespace'"))
    assert [document["kind"] for document in added.documents()] == ["Namespace", "ConfigMap", "Job"]


@pytest.mark.parametrize("flags, complaint", [
    (post_renderer("''"), "empty output"), (post_renderer("sys.exit(3)"), "3"),
    (post_renderer("'a: b: c'"), "YAML parse"), (["--post-renderer", "./missing"], "./missing"),
    ([*post_renderer("text.replace('app/', '../')"), "--output-dir", "out"], "outside the output folder"),
])
def test_a_failed_post_renderer_fails_the_render(hookrun, make_chart, flags, complaint):
    assert complaint in hookrun.fails("template", make_chart(config_map("a")), *flags)


def test_the_flags_of_install_are_accepted(hookrun, make_chart):
    chart = make_chart(config_map("a"))
    flags = ["--wait", "--timeout=1m", "--create-namespace", "--atomic", "--replace", "--server-side", "--dry-run"]
    assert hookrun("template", chart, *flags).stdout == hookrun("template", chart).stdout


@pytest.mark.parametrize("flag", ["--dry-run=server", "--validate"])
def test_the_cluster_is_consulted_when_asked_for(hookrun, helm, api, make_chart, flag):
    api.create(config_map("there", a="b"))
    chart = make_chart(config_map(
        "a", found="{{ (lookup `v1` `ConfigMap` .Release.Namespace `there`).data.a }}",
        version="{{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has `apps/v1/Deployment` }}"))
    assert hookrun("template", chart, flag).stdout == helm("template", chart, "--dry-run=server").stdout
    assert "Zebra" in hookrun.fails("template", make_chart(resource("example.com/v1", "Zebra", "z")), flag)


@pytest.mark.parametrize("packaged", [False, True])
def test_the_chart_is_recorded_as_helm_records_it(hookrun, helm, chart, packaged):
    (chart / "templates" / "split.yaml").unlink()
    lock = {"generated": "2020-01-02T03:04:05.60+01:00", "digest": "sha256:0", "dependencies": [{"name": "db"}]}
    write_files(chart, {"Chart.lock": lock, "values.schema.json": "{}", "charts/db.tgz.prov": "signed"})
    if packaged:
        helm("package", chart)
    install = ["install", "app", "app-0.1.0.tgz" if packaged else chart, "--dry-run=client", "-o", "json"]
    ours, theirs = (run(*install, "--render-subchart-notes").json() for run in (hookrun, helm))
    assert json.dumps(ours["chart"]) == json.dumps(theirs["chart"])
    assert (ours["manifest"], ours["hooks"]) == (theirs["manifest"], theirs["hooks"])
    assert ours["info"]["notes"] == "child notes\nnotes"


@pytest.mark.parametrize("wanted", [">=1.30.0", ">=1.30.0-0"])
def test_a_vendors_suffix_on_the_servers_version(hookrun, helm, proxy, make_chart, wanted):
    version = {"major": "1", "minor": "31+", "gitVersion": "v1.31.2-gke.100"}
    proxy.rule = first(10, lambda request: request.path.startswith("/version"), answer(200, body=version))
    chart = make_chart(config_map("a", version="{{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.Minor }}"),
                       kubeVersion=wanted)
    ours, theirs = (run("template", chart, "--dry-run=server", "--kubeconfig", proxy.kubeconfig, status=None)
                    for run in (hookrun, helm))
    assert (ours.returncode, ours.stdout.strip()) == (theirs.returncode, theirs.stdout.strip())


@pytest.mark.parametrize("document", ["kind: List", "kind: List\nitems:", "kind: ConfigMapList\nitems: {}"])
def test_a_list_without_items_renders_but_is_not_installed(hookrun, helm, api, make_chart, document):
    chart = make_chart(files={"templates/a.yaml": f"apiVersion: v1\n{document}"})
    assert hookrun("template", chart).stdout == helm("template", chart).stdout
    helm.fails("install", "app", chart)
    assert "has no list of items" in hookrun.fails("install", "app", chart)


def test_the_core_group_may_be_written_as_an_empty_one(hookrun, helm, api, make_chart):
    def objects(*names):
        first, *others = ({**config_map(name), "apiVersion": "/v1"} for name in names)
        return make_chart(first, {"apiVersion": "v1", "kind": "List", "items": others})

    hookrun("install", "app", objects("a", "b"))
    assert api.get("ConfigMap", "a") and api.get("ConfigMap", "b")
    helm("upgrade", "app", objects("a", "c"))
    hookrun("uninstall", "app")
    assert not any(api.get("ConfigMap", name) for name in "abc")
