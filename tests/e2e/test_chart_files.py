"""Charts as people save and pack them, the limits on them, and rendered YAML in their place."""
import gzip
import io
import os
import re
import tarfile
import textwrap

import pytest

from support.charts import config_map, hook_job, to_bytes, write_chart, write_files

MIB = 1 << 20
METADATA = "apiVersion: v2\nname: app\nversion: 1.0.0\ndescription: café\n"
VALUES = "list:\n  - 1\ntext: |\n  naïve\n  lines\n"
DUMP = "# {{ toJson .Values }} {{ .Chart.Description }} {{ range $name, $_ := .Files }}{{ $name }} {{ end }}"

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "markers": lambda text: f"---\n{text}---\n# end\n".encode(),
}


def pack(files, format=tarfile.PAX_FORMAT):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=format) as archive:
        for name, contents in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(to_bytes(contents))
            archive.addfile(entry, io.BytesIO(to_bytes(contents)))
    return gzip.compress(packed.getvalue(), 1)


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(hookrun, tmp_path, way):
    def render(folder, save):
        write_files(folder, {"Chart.yaml": save(METADATA), "values.yaml": save(VALUES), "templates/a.yaml": DUMP,
                             "more é.yaml": save(VALUES.replace("text", "more")),
                             ".helmignore": save("*.bak\n"), "a.bak": ""})
        return hookrun("template", folder, "-f", folder / "more é.yaml").stdout

    assert render(tmp_path / "my chärt", SAVED[way]) == render(tmp_path / "clean", str.encode)


@pytest.mark.parametrize("text, warning", [
    ("a: |\n  no newline", None), ("a: 1\n---#c\n\ufeffb: >\r\n  x\r\n--- \n", None),
    ("  a: 1\nb: 2\n", "values.yaml:2:1"), ("a: 1\n---\n{}\nb: 2\n---\nc: 3\n", "values.yaml:4:1"),
])
def test_a_values_file_is_cut_up_as_helm_cuts_it(hookrun, helm, make_chart, text, warning):
    chart = make_chart(files={"values.yaml": text, "templates/a.yaml": DUMP})
    result = hookrun("template", chart)
    assert result.stdout == helm("template", chart).stdout
    assert f"ignored, as Helm ignores it: {warning}" in result.stderr if warning else not result.stderr


def test_templates_schemas_and_crds_in_utf16(hookrun, make_chart):
    def render(encoding):
        files = {"templates/a.yaml": "a: {{ 1 }}\n", "values.schema.json": "{}", "crds/b.yaml": "b: é\n"}
        chart = make_chart(files={name: text.encode(encoding) for name, text in files.items()})
        return hookrun("template", chart, "--include-crds").stdout

    assert render("utf-16") == render("utf-8")


@pytest.mark.parametrize("files, complaint", [
    ({"Chart.yml": METADATA, "templates/a.yaml": ""}, "rename Chart.yml to Chart.yaml"),
    ({"Chart.yaml": METADATA, "values.yaml": "a:\n\tb: 1\n"}, "values.yaml:2:1"),
    ({"Chart.yaml": METADATA, "values.yaml": "a: 1\n--- {b: 2}\n"}, "values.yaml:2: invalid Yaml document separator"),
    ({"Chart.yaml": METADATA, "values.yaml": "a:\xa01\nb: 2\n"}, "no-break spaces"),
    ({"Chart.yaml": f"```yaml\n{METADATA}```\n"}, "Markdown"),
    ({"Chart.yaml": METADATA, "values.yaml": "- a\n"}, "values.yaml: values must be a map"),
    ({"Chart.yaml": METADATA.replace("v2", "v9")}, "unsupported chart version"),
    ({"Chart.yaml": METADATA, "Chart.lock": "generated: soon"}, "cannot load Chart.lock"),
    ({"Chart.yaml": METADATA, "charts/db/values.yaml": ""}, "subchart db in app: Chart.yaml file is missing"),
    ({"Chart.yaml": METADATA, "charts/db.tgz": "text"}, "subchart db.tgz"),
    ({"Chart.yaml": METADATA, ".helmignore": "a\n**/b"}, ".helmignore:2: double-star"),
    ({"Chart.yaml": METADATA, ".helmignore": "[a"}, ".helmignore:1: syntax error"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_broken_chart_names_the_cause(hookrun, tmp_path, files, complaint):
    assert complaint in hookrun.fails("template", write_files(tmp_path / "app", files))


@pytest.mark.parametrize("rules", ["a", "a/", "/a", "a/*", "*.tx?\n[b-c]", "!*[al]\n", r"\*"])
def test_helmignore(hookrun, helm, make_chart, rules):
    names = ["a/x.txt", "a/b/a", "b/a/y", "c", "*"]
    chart = make_chart(files={"templates/a.yaml": DUMP, ".helmignore": rules, **dict.fromkeys(names, "")})
    assert hookrun("template", chart).stdout == helm("template", chart).stdout


def test_links_are_followed_but_not_round_in_circles(hookrun, make_chart, tmp_path):
    chart = make_chart(files={"templates/a.yaml": DUMP})
    (chart / "shared").symlink_to(write_files(tmp_path / "elsewhere", {"x": ""}))
    assert "shared/x" in hookrun("template", chart).stdout
    for target, complaint in [(chart, "link to a folder that contains it"), ("nowhere", "app/link: no such file")]:
        (chart / "link").symlink_to(target)
        assert complaint in hookrun.fails("template", chart)
        (chart / "link").unlink()
    os.mkfifo(chart / "pipe")
    assert "irregular file" in hookrun.fails("template", chart)


@pytest.mark.parametrize("format", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_archive_formats(hookrun, helm, tmp_path, format):
    files = {"app/Chart.yaml": METADATA, "app/templates/a.yaml": DUMP,
             f"app/{'d' * 90}/{'é' * 40}": "", "app/x/../y": ""}
    write_files(tmp_path, {"download": pack(files, format)})
    assert hookrun("template", "./download").stdout == helm("template", "./download").stdout


@pytest.mark.parametrize("name", ["app/../../x", "app//etc/x", "app\\..\\x", "app/c:/x", "x"])
def test_archive_paths_cannot_escape(hookrun, tmp_path, name):
    write_files(tmp_path, {"app.tgz": pack({"app/Chart.yaml": METADATA, name: ""})})
    assert "illegally" in hookrun.fails("template", "app.tgz")


@pytest.mark.parametrize("contents, complaint", [
    (pack({"app/Chart.yaml": METADATA})[:-30], "cut short"), (gzip.compress(b"x" * 1024), "invalid tar header"),
    (b"<html>", "not appear to be a gzipped archive"), (pack({}), "no files"),
    (pack({"Chart.yaml": ""}), "at the top"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_damaged_archive(hookrun, tmp_path, contents, complaint):
    write_files(tmp_path, {"app.tgz": contents})
    assert complaint in hookrun.fails("template", "app.tgz")


def test_the_limit_on_a_file(hookrun, make_chart, tmp_path):
    hookrun("template", make_chart(files={"big": bytes(5 * MIB)}))
    write_files(tmp_path, {"app.tgz": pack({"app/Chart.yaml": METADATA, "app/big": bytes(5 * MIB + 1)})})
    for chart in ("app.tgz", make_chart(files={"big": bytes(5 * MIB + 1)})):
        assert '"big" is larger than the maximum file size of 5 MiB' in hookrun.fails("template", chart)


def test_nested_archives_share_the_limit_on_a_chart(hookrun, make_chart):
    heavy = pack({"db/Chart.yaml": METADATA, **{f"db/{index}": bytes(5 * MIB) for index in range(7)}})
    chart = make_chart(files={f"charts/{name}.tgz": heavy for name in "abc"})
    assert "c.tgz in app: the chart is larger than the maximum size of 100 MiB" in hookrun.fails("template", chart)


def test_a_large_folder_is_read_in_order_and_within_the_limit(hookrun, make_chart):
    names = [f"{index:02}" for index in range(40)]
    chart = make_chart(files={f"crds/{name}/a.yaml": f"# <{name}>" for name in names})
    printed = hookrun("template", chart, "--include-crds").stdout
    assert [part[:2] for part in printed.split("<")[1:]] == names

    write_files(chart, {"heavy": bytes(3 * MIB)})
    for name in names:
        (chart / "crds" / name / "link").symlink_to(chart / "heavy")
    assert "the chart is larger than the maximum size of 100 MiB" in hookrun.fails("template", chart)


def test_subcharts_cannot_nest_or_multiply_without_end(hookrun, tmp_path):
    files = {f"app/{'charts/a/' * depth}Chart.yaml": METADATA for depth in range(102)}
    write_files(tmp_path, {"deep.tgz": pack(files)})
    assert "nested more than 100 deep" in hookrun.fails("template", "deep.tgz")
    aliases = [{"name": "a", "version": "*", "alias": f"a{index}"} for index in range(10)]
    for depth in range(9):
        write_chart(tmp_path / ("a" + "/charts/a" * depth), dependencies=aliases if depth < 8 else [])
    assert "more than 10000 subcharts" in hookrun.fails("template", "a")


def test_the_limit_on_documents(hookrun, make_chart):
    chart = make_chart(files={"templates/a.yaml": r'{{ repeat 250001 "a: 1\n---\n" }}'})
    assert "a.yaml: the output has more than the limit of 250000 YAML documents" in hookrun.fails("template", chart)


def test_an_import_cannot_hold_itself(hookrun, make_chart):
    imports = [{"child": "a", "parent": "x"}, {"child": "a", "parent": "x.z"}]
    chart = make_chart(files={"templates/a.yaml": DUMP},
                       dependencies=[{"name": "db", "version": "*", "import-values": imports}])
    write_chart(chart / "charts" / "db", values={"a": {"b": 1}})
    assert '"x":{"b":1,"z":{"b":1}}' in hookrun("template", chart).stdout


def test_rendered_yaml_is_sorted_but_not_templated(hookrun, tmp_path):
    objects = [hook_job("first"), config_map("a", text="{{ stays }}")]
    write_files(tmp_path, {"all.yaml": SAVED["powershell"](to_bytes(objects).decode()), "folder/_a.yml": objects[0],
                           "folder/deep/b.yaml": objects[1], "folder/README.md": "text", "folder/.git/c.yaml": "a: [",
                           "NOTES.txt": objects})
    for source in ("all.yaml", "NOTES.txt", "folder", "-"):
        assert hookrun("template", "app", source, input=to_bytes(objects)).documents() == objects[::-1]


@pytest.mark.parametrize("text, complaint", [
    ("", "no Kubernetes objects"), ("---\n# nothing\n", "no Kubernetes objects"),
    ("apiVersion: v1\nkind: List\nitems: []", "no Kubernetes objects"),
    ("apiVersion: v1\nkind: Pod\n---\nError: it failed", "document 2 is not a Kubernetes object: has no apiVersion"),
    ("apiVersion: v1", "has no kind"), ("apiVersion: v1\nkind: 'Po", "standard input:"),
])
def test_the_output_of_a_failed_command_is_refused(hookrun, text, complaint):
    assert complaint in hookrun.fails("template", "app", "-", input=text)


@pytest.mark.parametrize("name, complaint", [
    ("values.yaml", "looks like a chart"), ("templates/a.yaml", "looks like a chart"),
    ("web/Chart.yaml", "name that chart's folder"), ("kustomization.yaml", "kustomize build"),
])
def test_a_folder_that_is_not_rendered_yaml_is_refused(hookrun, tmp_path, name, complaint):
    assert complaint in hookrun.fails("template", "app", write_files(tmp_path / "folder", {name: config_map("a")}))


def test_rendered_yaml_needs_a_name_and_is_recorded_once(hookrun):
    install, text = ["install", "--dry-run=client", "-o", "json"], to_bytes(config_map("a"))
    assert "give a NAME" in hookrun.fails(*install, "-", input=text)
    assert "both the chart and its values" in hookrun.fails(*install, "app", "-", "-f", "-", input=text)
    release = hookrun(*install, "app", "-", input=text).json()
    assert text.decode() in release["manifest"] and release["chart"]["templates"] is None


def test_a_release_is_named_after_its_chart(hookrun, make_chart):
    install = ["install", "--dry-run=client", "-o", "json"]
    assert hookrun(*install, make_chart()).json()["name"] == "app"
    assert re.fullmatch(r"app-\d{10}", hookrun(*install, make_chart(), "-g").json()["name"])
    assert "give a NAME" in hookrun.fails(*install, make_chart(name="My_App"))


def test_the_white_space_around_a_document_reaches_the_cluster(hookrun, api, make_chart):
    """Trimming a document would change a block scalar at its end, and break one that is indented as a whole."""
    def document(name, ending, annotations=""):
        return f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, annotations: {{{annotations}}}}}\n" \
               f"data:\n  text: {ending}"

    hookrun("install", make_chart(files={
        "templates/a.yaml": document("first", "|\n    x\n---\n") + document("kept", "|+\n    x\n\n"),
        "templates/b.yaml": document("hook", "|\n    x", "helm.sh/hook: pre-install"),
        "templates/c.yaml": document("ended", "x\n...\nignored: true\n"),
        "crds/a.yaml": textwrap.indent(document("indented", ">\n    x"), "  ")}))
    wanted = {"first": "x\n", "kept": "x\n\n\n", "hook": "x\n", "ended": "x", "indented": "x\n"}
    assert {name: api.get("ConfigMap", name)["data"]["text"] for name in wanted} == wanted
