"""What is measured. A work is a generator: it prepares a run, yields its words and namespace, tidies up, yields
again, and so on for ever."""
import base64
import functools
import gzip
import http.server
import json
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import yaml

from support.charts import config_map, crd, deployment, hook_pod, pod, resource, secret, write_chart, write_files

MAPS = """{{- range $i := until (int .Values.count) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: map-{{ $i }}
  labels: {app: {{ $.Release.Name }}}
data:
  index: {{ quote $i }}
  change: {{ lt $i 5 | ternary $.Values.change 0 | quote }}
{{- end }}
"""
NEEDS = """{{- range $i := until (int .Values.count) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: map-{{ $i }}
  annotations:
    {{- $need := printf "ConfigMap/map-%d" (add1 $i) }}
    {{- if eq $.Values.shape "missing" }}{{ $need = printf "Secret/map-%d" $i }}{{ end }}
    {{- if and (eq $.Values.shape "hooks") (eq (mod $i 2) 0) }}
    helm.sh/hook: pre-install
    {{- else if eq $.Values.shape "hooks" }}{{ $need = "Namespace/default" }}
    {{- end }}
    hookrun/needs: {{ $need }}
{{- end }}
"""
LOOPS = {
    "append": "{{ $l := list }}{{ range until (int .Values.count) }}{{ $l = append $l . }}{{ end }}# {{ len $l }}",
    "tpl": '# {{ range until (int .Values.count) }}{{ tpl (print "{{ .Release.Name }}" .) $ }}{{ end }}',
}


def maps_chart(bench, size):
    return write_chart(bench.folder / f"maps-{size}", files={"templates/maps.yaml": MAPS},
                       values={"count": size, "change": 0})


def repeat(words, api=None):
    while True:
        yield words, api
        yield


def template(bench, program, chart):
    return repeat([program, "template", "rel", chart])


def template_subcharts(bench, program, size):
    chart = write_chart(bench.folder / f"parent-{size}", values={"global": {"region": "north"}})
    for index in range(size):
        name = "{{ .Release.Name }}-{{ .Chart.Name }}"
        write_chart(chart / "charts" / f"part-{index}", [deployment(name), config_map(name, a="{{ .Values.a }}")],
                    values={"a": index, **{f"key{n}": {"enabled": False} for n in range(50)}})
    return template(bench, program, chart)


def template_loop(bench, program, size, function):
    return template(bench, program, write_chart(bench.folder / f"{function}-{size}", values={"count": size},
                                                files={"templates/loop.yaml": LOOPS[function]}))


def template_text(bench, program, text):
    return template(bench, program, write_chart(bench.folder / "text", files={"templates/a.yaml": text}))


@functools.cache
def prose(seed, words):
    """Text that packs about as well as the descriptions in real charts do."""
    rng = random.Random(seed)
    return " ".join(rng.choices(vocabulary(), k=words))


@functools.cache
def vocabulary():
    rng = random.Random(0)
    return ["".join(rng.choices("etaoinshrdlucmfwyp", k=rng.randint(2, 9))) for _ in range(2000)]


@functools.cache
def large_definition(index):
    """A CRD of about 100 KB."""
    def schema(path, depth):
        fields = {"description": prose(path, 14), "type": "object" if depth else "string"}
        if depth:
            fields["properties"] = {f"field{n}": schema(f"{path}.{n}", depth - 1) for n in range(7 if depth > 1 else 6)}
        return fields

    definition = crd(f"Kind{index}", "example.com")
    definition["spec"]["versions"][0]["schema"] = {"openAPIV3Schema": schema(str(index), 3)}
    return yaml.dump(definition, Dumper=yaml.CSafeDumper, width=120)


def template_over_files(bench, program, text, megabytes):
    files = {f"files/{index}.yaml": large_definition(index) for index in range(megabytes * 10)}
    return template(bench, program, write_chart(bench.folder / f"files-{megabytes}", values={"a": {"b": 1}},
                                                files={**files, "templates/a.yaml": text}))


def install(bench, program, chart):
    while True:
        api = bench.new_namespace()
        yield [program, "install", "rel", chart, "--wait"], api
        bench.run([program, "uninstall", "rel", "--wait"], api)
        yield


def install_maps(bench, program, size):
    chart = maps_chart(bench, size)
    while True:
        yield [program, "install", "rel", chart], bench.new_namespace()
        yield


def plan_needs(bench, program, size, shape):
    """lint plans every operation, with no server's time in it. Each object has one need.
    `shape` is "chain", "hooks" (each pulls one forward) or "missing"."""
    chart = write_chart(bench.folder / f"needs-{shape}-{size}", files={"templates/maps.yaml": NEEDS},
                        values={"count": size, "shape": shape})
    return repeat([program, "lint", chart])


def uninstall_maps(bench, program, size):
    chart, api = maps_chart(bench, size), bench.new_namespace()
    while True:
        bench.run([program, "install", "rel", chart], api)
        yield [program, "uninstall", "rel"], api
        yield


def install_deployments(bench, program, size):
    return install(bench, program, write_chart(bench.folder / f"deployments-{size}",
                                               [deployment(f"web-{index}") for index in range(size)]))


def install_loud_hook(bench, program, megabytes):
    """The chart has a Secret, so the log is searched for its value."""
    log = "".join(f"{index:03} {prose(index, 20):.75}\n" for index in range(125))
    hook = hook_pod("loud", log=log, log_times=megabytes * 1_000_000 // len(log))
    return install(bench, program, write_chart(bench.folder / "loud", [hook, secret("key", a="not-in-the-log")]))


def upgrade(bench, program, chart, *flags, prepare=lambda api: None):
    api = bench.new_namespace()
    bench.run([program, "install", "rel", chart], api)
    prepare(api)
    for change in count(1):
        yield [program, "upgrade", "rel", chart, "--set", f"change={change}", *flags], api
        yield


def upgrade_maps(bench, program, size):
    return upgrade(bench, program, maps_chart(bench, size))


def upgrade_hooks(bench, program, size):
    hooks = [hook_pod(f"hook-{index}", "pre-upgrade", index) for index in range(size)]
    return upgrade(bench, program, write_chart(bench.folder / f"hooks-{size}", hooks))


def create_all(api, items):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(api.create, items))


def copy_of_record(stored, name, revision, status):
    record = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(stored["data"]["release"]))))
    record.update(name=name, version=revision, info={**record["info"], "status": status})
    copy = resource("v1", "Secret", f"sh.helm.release.v1.{name}.v{revision}", type=stored["type"], stringData={
        "release": base64.b64encode(gzip.compress(json.dumps(record).encode())).decode()})
    copy["metadata"]["labels"] = {"owner": "helm", "name": name, "version": str(revision), "status": status}
    return copy


def lengthen_history(api, size):
    first = api.get("Secret", "sh.helm.release.v1.rel.v1")
    api.delete("Secret", "sh.helm.release.v1.rel.v1")
    create_all(api, [copy_of_record(first, "rel", revision, "deployed" if revision == size else "superseded")
                     for revision in range(1, size + 1)])


def upgrade_long_history(bench, program, size):
    return upgrade(bench, program, maps_chart(bench, 50), "--history-max", 0,
                   prepare=lambda api: lengthen_history(api, size))


def add_releases(api, size):
    first = api.get("Secret", "sh.helm.release.v1.rel.v1")
    create_all(api, [copy_of_record(first, f"rel-{index}", 1, "deployed") for index in range(1, size)])


@functools.cache
def stored(bench, multiply, size, kilobytes):
    """A namespace with many records, for all programs to read. Their manifests are random, and so do not pack."""
    noise = base64.b64encode(random.Random(0).randbytes(kilobytes * 750)).decode()
    api = bench.new_namespace()
    chart = write_chart(bench.folder / "noise", [config_map("a", a=noise)])
    bench.run([os.environ["HELM"], "install", "rel", chart], api)
    multiply(api, size)
    return api


def list_releases(bench, program, size, kilobytes=1):
    return repeat([program, "list", "--max", size], stored(bench, add_releases, size, kilobytes))


def history(bench, program, size, kilobytes):
    return repeat([program, "history", "rel", "--max", size], stored(bench, lengthen_history, size, kilobytes))


def upgrade_among_others(bench, program, size):
    """The unrelated pods are gated, so that the scheduler and the node leave them alone."""
    def crowd(api):
        gated = {"schedulingGates": [{"name": "example.com/never"}]}
        create_all(api, [make(f"other-{index}") for index in range(size)
                         for make in (lambda name: pod(name, spec=gated), lambda name: secret(name, a="b"))])

    web = deployment("web", log="{{ .Values.change }}")
    chart = write_chart(bench.folder / "web", [web, secret("key", a="b"), hook_pod("first", "pre-upgrade")],
                        values={"change": 0})
    return upgrade(bench, program, chart, "--wait", prepare=crowd)


class QuietFiles(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@functools.cache
def large_repository(bench, helm, megabytes):
    """Serves an index of that size on loopback, with one real chart in the middle, and adds it as `large`."""
    folder = bench.folder / "repository"
    bench.run([helm, "package", write_chart(bench.folder / "m-wanted"), "-d", folder])
    bench.run([helm, "repo", "index", folder])
    head, _, rest = (folder / "index.yaml").read_text().partition("entries:\n")
    wanted, _, tail = rest.partition("generated:")
    version = ("  - apiVersion: v2\n    appVersion: 1.0.{n}\n    created: \"2026-01-02T15:04:05Z\"\n"
               "    description: A chart that is here only to make the index as large as the public ones are\n"
               "    digest: {n:064x}\n    keywords:\n    - filler\n    - sample\n    maintainers:\n    - name: nobody\n"
               "    name: {name}\n    urls:\n    - {name}-1.0.{n}.tgz\n    version: 1.0.{n}\n")

    def entries(letter):
        names = [f"{letter}-{index:04}" for index in range(megabytes * 500_000 // (100 * 370))]
        return "".join(f"  {name}:\n" + "".join(version.format(name=name, n=n) for n in range(100)) for name in names)

    write_files(folder, {"index.yaml": f"{head}entries:\n{entries('a')}{wanted}{entries('z')}generated:{tail}"})
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietFiles, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    bench.run([helm, "repo", "add", "large", f"http://127.0.0.1:{server.server_port}"])
    return "large/m-wanted"


def find_in_index(bench, program, helm, megabytes):
    return repeat([program, "show", "chart", large_repository(bench, helm, megabytes)])
