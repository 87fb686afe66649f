"""values.schema.json: the unit tests' cases and seeded random ones against Helm, and references that leave the file."""
import json
import os
import random
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import ROOT
from support.charts import write_files


def reports_by_chart(stderr):
    """Helm takes charts and properties in a random order, so the lines of each report are sorted."""
    parts = re.split(r"(case\d+):\n", stderr)
    return {name: sorted(report.strip().splitlines()) for name, report in zip(parts[1::2], parts[2::2])}


def as_subcharts(cases):
    files = {}
    for number, case in enumerate(cases, 1):
        files[f"charts/case{number}/Chart.yaml"] = {"apiVersion": "v2", "name": f"case{number}", "version": "1.0.0"}
        files[f"charts/case{number}/values.schema.json"] = json.dumps(case["schema"])
        files[f"charts/case{number}/values.yaml"] = json.dumps(case["values"], ensure_ascii=False)
    return files


def test_the_unit_cases(hookrun, helm, make_chart):
    with open(ROOT / "tests/unit/data/formats/schema.jsonl", encoding="utf-8") as lines:
        cases = [json.loads(line) for line in lines]
    expected = {f"case{number}": sorted(report.strip().splitlines())
                for number, case in enumerate(cases, 1) if (report := case.get("problems", case.get("error")))}
    chart = make_chart(files=as_subcharts(cases))
    for tool in helm, hookrun:
        assert reports_by_chart(tool.fails("template", chart)) == expected


def random_value(rng, depth=0):
    kind = rng.randrange(4) if depth < 2 else 3
    if kind == 0:
        return [random_value(rng, depth + 1) for _ in range(rng.randint(0, 3))]
    if kind == 1:
        return {key: random_value(rng, depth + 1) for key in rng.sample(["a", "bc"], rng.randint(0, 2))}
    return rng.choice([0, 1, 2.5, -3, "", "a", "é b", True])


def random_schema(rng, depth=0):
    """Of any draft, and so not always valid."""
    def one():
        return random_schema(rng, depth + 1)

    keywords = {
        "type": lambda: rng.sample(["integer", "number", "string", "array", "object"], rng.randint(1, 3)),
        "enum": lambda: [1, "a", random_value(rng)], "const": lambda: random_value(rng), "uniqueItems": lambda: True,
        "required": lambda: rng.sample(["a", "bc"], 1), "pattern": lambda: "^a", "format": lambda: "hostname",
        "$ref": lambda: "#/definitions/shared", "dependentRequired": lambda: {"a": ["bc"]}, "multipleOf": lambda: 2,
        **dict.fromkeys(["minimum", "exclusiveMaximum", "maxLength", "minItems", "maxProperties", "minContains",
                         "maxContains"], lambda: rng.randint(0, 2)),
    }
    if depth < 3:
        keywords.update({
            **dict.fromkeys(["not", "if", "then", "else", "items", "contains", "additionalProperties", "propertyNames",
                             "unevaluatedItems", "unevaluatedProperties"], one),
            **dict.fromkeys(["allOf", "anyOf", "oneOf", "prefixItems"], lambda: [one(), one()]),
            **dict.fromkeys(["properties", "patternProperties", "dependentSchemas"], lambda: {"a": one()})})
    if rng.random() < 0.15:
        return rng.random() < 0.5
    return {name: keywords[name]() for name in rng.sample(list(keywords), rng.randint(1, 5))}


def test_random_schemas_give_the_reports_of_helm(hookrun, helm, make_chart):
    rng = random.Random(int(os.environ.get("FORMATS_SEED", 1)))
    drafts = ["draft-06", "draft-07", "draft/2019-09", "draft/2020-12", "draft/2020-12"]
    cases = [{"values": {"v": [random_value(rng) for _ in range(4)]}, "schema": {
        "$schema": f"https://json-schema.org/{rng.choice(drafts)}/schema",
        "properties": {"v": {"items": random_schema(rng)}}, "definitions": {"shared": random_schema(rng, 2)},
    }} for _ in range(int(os.environ.get("FORMATS_COUNT", 200)))]
    chart = make_chart(files=as_subcharts(cases))
    ours, helms = (reports_by_chart(tool.fails("template", chart).replace("'bc', 'a' not", "'a', 'bc' not"))
                   for tool in (hookrun, helm))
    for number, case in enumerate(cases, 1):
        assert ours.get(f"case{number}") == helms.get(f"case{number}"), json.dumps(case)


@pytest.fixture
def site(tmp_path):
    """The URL at which tmp_path/site is served."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def port_chart(make_chart, reference, **files):
    schema = {"properties": {"port": {"$ref": reference}}}
    return make_chart(values={"port": 80}, files={"values.schema.json": json.dumps(schema), **files})


def test_references_over_http(hookrun, helm, make_chart, tmp_path, site):
    write_files(tmp_path / "site", {
        "v1/service.json": json.dumps({"$defs": {"port": {"$ref": "../common.json#port"}}}),
        "common.json": json.dumps({"$defs": {"a": {"$anchor": "port", "maximum": 65535}}})})
    chart = port_chart(make_chart, f"{site}/v1/service.json#/$defs/port")
    for tool in hookrun, helm:
        tool("template", chart)
        assert "- at '/port': maximum: got 70,000, want 65,535" in tool.fails("template", chart, "--set", "port=70000")


def test_a_missing_remote_schema_is_named(hookrun, make_chart, site):
    stderr = hookrun.fails("template", port_chart(make_chart, f"{site}/none.json"))
    assert f'failing loading "{site}/none.json"' in stderr and "404" in stderr


def test_references_to_files_stay_inside_the_chart(hookrun, make_chart, tmp_path):
    chart = port_chart(make_chart, "schemas/port.json", **{"schemas/port.json": '{"type": "string"}'})
    assert "- at '/port': got number, want string" in hookrun.fails("template", chart)

    write_files(tmp_path, {"outside.json": "{}"})
    for reference in "../outside.json", f"file://{tmp_path}/outside.json":
        assert "the chart has no file" in hookrun.fails("template", port_chart(make_chart, reference))


def test_a_urn_allows_anything_with_a_warning(hookrun, helm, make_chart):
    chart = port_chart(make_chart, "urn:example:port")
    for tool in hookrun, helm:
        assert "urn:example:port" in tool("template", chart).stderr
