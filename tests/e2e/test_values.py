"""Values from files, flags, defaults and subcharts come out as they do with Helm."""
import json
import os
import random
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from functools import partial
from threading import Thread

import pytest

from support.charts import write_chart, write_files

DUMP = {"templates/dump.yaml": "# {{ toJson .Values }}\n# {{ toJson .Chart.Dependencies }}"}
TYPES = {"templates/types.yaml": '# {{ toJson .Values }} {{ range .Values }}{{ typeOf . }} {{ end }}'}


def message(stderr):
    return stderr.partition("Error: ")[2].strip()


@pytest.mark.parametrize("flags", [
    ["--set", "a=1,b=true,c=FALSE,d=null,e=007,f=0,g=-5,h=+3,i=1.5,j=,k=99999999999999999999,l=-07,m=a=b"],
    ["--set", r"a\.b.c=x\,y,d=\{e},f=\\", "--set", "g={1,two,null,},h={},i=", "--set", "=x,j=y,", "--set", "k."],
    ["--set", "a[2]=x,b[0].c=1,b[0].d[1][1]=2,b[1]={3,4},e[0]=1,e[0].f=2", "--set", "g[0]", "--set", "h[1]="],
    ["--set", "a[0].b=1,a[0].c="],
    ["--set-string", "a=1,b={true,null}", "--set", "a=2,c=3", "--set-literal", r"d.e[1]=x,y\={z}"],
    ["--set-json", 'a={"b":[1,2.5,"}],"]},c=null,d= "x" ,e=,f[1]=1e3', "--set-json", ' {"a":{"z":1},"g":true}'],
    ["--set-file", "a=text,b={text,text}", "-f", "one.yaml,two.yaml", "--set", "list[1]=9,map.y=null"],
    ["-f", "two.yaml", "-f", "-", "-f", "empty.yaml"],
], ids=" ".join)
def test_flags(hookrun, helm, make_chart, tmp_path, flags):
    chart = make_chart(files=TYPES, values={"map": {"x": 1, "y": 2}, "d": "default"})
    write_files(tmp_path, {"text": "two\nlines\n", "empty.yaml": "# nothing\n",
                           "one.yaml": "list: [1, 2, 3]\nbig: 10000000",
                           "two.yaml": "map: {z: 1}\n---\n---\nmap: {w: ~, z: 2}\n"})
    ours, theirs = (run("template", chart, *flags, input="map: {in: put}").stdout for run in (hookrun, helm))
    assert ours == theirs


@pytest.mark.parametrize("assignment", [
    "a", "a,b=1", "a.b", "a={1,2", "a[x]=1", "a[-1]=1", "a[65537]=1", "a=1,a.b=2", "a=1,a[0]=2",
    "a.=1", ".".join("a" * 40) + "=1",
])
def test_a_bad_assignment_is_refused_in_helms_words(hookrun, helm, make_chart, assignment):
    ours, theirs = (message(run.fails("template", make_chart(), "--set", assignment)) for run in (hookrun, helm))
    assert ours == theirs


def test_nothing_that_is_typed_is_dropped(hookrun, make_chart):
    """Helm passes over the first, and makes an empty list of the last."""
    template = ["template", make_chart(files=DUMP), "--set"]
    assert "a [ is not closed" in hookrun.fails(*template, "a[1=1")
    assert "unexpected data" in hookrun.fails(*template, "a[0]b=1")
    assert '{"a":[{"b":""}]}' in hookrun(*template, "a[0].b=").stdout


@pytest.mark.parametrize("written, meant", [(r"\uD83D\uDE00", "😀"), (r"a\/b", "a/b")])
def test_json_that_is_not_yaml_is_read(hookrun, helm, make_chart, tmp_path, written, meant):
    """Helm refuses the first spelling of each."""
    chart = make_chart(files=TYPES)
    text = '{\n\t"a": ["%s", 1e3, null]}'
    write_files(tmp_path, {"ours": text % written, "its": text % meant})
    assert hookrun("template", chart, "-f", "ours").stdout == helm("template", chart, "-f", "its").stdout
    helm.fails("template", chart, "-f", "ours")


def test_an_import_may_lack_a_path_or_have_one_that_is_not_text(hookrun, helm, make_chart):
    imports = [{"child": "a"}, {"parent": "p"}, {"child": 5, "parent": True}, {"child": "a", "parent": ["x"]}]
    chart = make_chart(files=DUMP, dependencies=[{"name": "part", "version": "*", "import-values": imports}])
    write_chart(chart / "charts" / "part", values={"a": {"x": 1}, "5": {"z": 2}})
    assert hookrun("template", chart).stdout == helm("template", chart).stdout


def test_values_come_from_a_url(hookrun, make_chart, tmp_path):
    write_files(tmp_path, {"remote.yaml": "a: 1"})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}"
            assert '# {"a":1}' in hookrun("template", make_chart(files=DUMP), "-f", f"{url}/remote.yaml").stdout
            assert "404" in hookrun.fails("template", make_chart(), "-f", f"{url}/missing.yaml")
        finally:
            server.shutdown()


class RandomCharts:
    """Few names, so that defaults, globals, nulls, conditions and imports keep running into one another."""
    KEYS = ["a", "b", "enabled"]

    def __init__(self, seed):
        self.random = random.Random(seed)

    def some(self, items, share=0.5):
        return [item for item in items if self.random.random() < share]

    def tree(self, depth):
        return {key: self.tree(depth - 1) if depth and key != "enabled" and self.random.random() < 0.7
                else self.random.choice([None, True, False, self.random.randrange(100), [None]])
                for key in self.some(self.KEYS, 0.6)}

    def values(self, depth):
        values = self.tree(2)
        values.update({key: self.tree(3) for key in self.some(["global", "tags", "exports"])})
        values.update({name: self.values(depth - 1) for name in self.some(["p", "q", "r"], 0.4) if depth})
        return values

    def dependency(self, name, alias=None):
        moves = [{"child": child, "parent": parent} for child in ("a", "b.a") for parent in ("b", "a.b", ".")]
        imports = ["a", "b", *moves]
        return {
            "name": name, "version": self.random.choice(["*"] * 9 + ["9"]), "alias": alias,
            "condition": ",".join(self.some([f"{alias or name}.enabled", "global.enabled", "a.enabled"], 0.3)),
            "tags": self.some(self.KEYS, 0.3), "import-values": self.some(imports, 0.1)}

    def write(self, folder, depth):
        names = self.some(["p", "q"], 0.8) if depth else []
        dependencies = [self.dependency(name) for name in self.some(names, 0.8)]
        dependencies += [self.dependency(name, "r") for name in self.some(names[:1])]
        write_chart(folder, files=DUMP, values=self.values(depth),
                    dependencies=dependencies or self.random.choice([[], None]))
        for name in names:
            self.write(folder / "charts" / name, depth - 1)
        return folder


@pytest.mark.parametrize("seed", range(int(os.environ.get("VALUES_SEEDS", 25))))
def test_random_chart_trees(hookrun, helm, tmp_path, seed):
    charts = RandomCharts(seed)
    chart, values = charts.write(tmp_path / "top", 2), json.dumps(charts.values(2))

    def render(program):
        result = program("template", chart, "-f", "-", input=values, status=None)
        return result.returncode, result.stdout

    # Where imports overlap, Helm's answer can depend on the order of a Go map. Any of its answers will do.
    ours = render(hookrun)
    assert ours in (render(helm) for _ in range(100))
