"""YAML, JSON and TOML against Helm: the unit tests' cases, and seeded random documents and values.

For a long run: FORMATS_SEED=2 FORMATS_COUNT=20000 pytest tests/e2e/test_formats.py
"""
import base64
import json
import math
import os
import random
import re
import struct

import pytest
import yaml

from support import ROOT

SEED = int(os.environ.get("FORMATS_SEED", 1))
COUNT = int(os.environ.get("FORMATS_COUNT", 400))

WORDS = [
    "", "a", "b", "Z", "key", "a1", "a01", "a10", "a9", "0", "007", "10", "1.5", "1e3", "0x1F", "1_000", "-", "--",
    "---", "...", "~", "null", "yes", "No", "on", "y", "true", ".inf", ".5", "+1", "12:30", "2024-02-29", "2023-02-29",
    "2024-01-01T10:00:00Z", "<<", "=", " ", " ", " ", "  ", "\n", "\n", "\n\n", "\t", "\r", ":", ": ", " #", "#", "?",
    "? ", "- ", "'", '"', "\\", "/", "[", "]", "{", "}", ",", "&", "*", "!", "|", ">", "%", "@", "`", "<", "_", ".",
    "é", "ß", "Ω", "日本", "٣", "😀", "\xa0", "\u2028", "\u2029", "\ufeff", "\ufffd", "\x00", "\x1b", "\x08",
    "the quick brown fox jumps over the lazy dog", "x" * 70,
]
YAML_PIECES = [
    "a", "b: ", "c:", "k: v", "1", "0o7", "1e3", "yes", "~", "\n", "\n", "\n  ", "\n    ", "- ", "\n- ", " ", "\t",
    ": ", ", ", "[", "]", "{", "}", "'", '"', "\\", "\\'", "\\n", "#", " #", "&x ", "*x", "<<: ", "? ", "|", ">-",
    "|+", "---", "...", "!!str ", "!!int ", "é", "\r\n", "%",
]
JSON_PIECES = [*'"\\{}[]:, -01.e\né', "\\u", "d83d", "00", "tru"]


def random_string(rng):
    return "".join(rng.choices(WORDS, k=rng.choice([1, 1, 1, 2, 3, 6, 30])))


def random_number(rng):
    any_bits = struct.unpack("d", rng.randbytes(8))[0]
    any_float = any_bits if math.isfinite(any_bits) else -0.0
    return rng.choice([
        rng.randint(-1000, 1000), 10 ** rng.randint(0, 25), 2.0 ** rng.randint(-1074, 1023), rng.getrandbits(66),
        rng.random() * 10 ** rng.randint(-9, 22), round(rng.random(), 2), any_float])


def random_map(rng, depth=0):
    # One key of each map starts with a digit at most: Helm's order of keys is not transitive where several do.
    return {random_string(rng)[:150] if index == 0 else rng.choice("abéZ_-.") + rng.choice(WORDS[:8]):
            random_value(rng, depth + 1) for index in range(rng.randint(0, 5))}


def random_value(rng, depth):
    kind = rng.randrange(8 if depth < 4 else 5)
    if kind < 3:
        return random_string(rng)
    if kind < 5:
        return random_number(rng) if kind == 3 else rng.choice([None, True, False])
    return random_map(rng, depth) if kind < 7 else [random_value(rng, depth + 1) for _ in range(rng.randint(0, 3))]


def damage(rng, text, pieces):
    start = rng.randint(0, len(text))
    return text[:start] + rng.choice(pieces + [""]) + text[start + rng.choice([0, 0, 1, 3, 1000]):]


@pytest.fixture
def evaluate(make_chart):
    """evaluate(program, template, texts) gives what the template makes of each text, which is its dot."""
    def run(program, template, texts):
        lines = [base64.b64encode(b" " + text.encode()).decode() for text in texts]
        chart = make_chart(files={
            **{f"texts/{start:08}": "\n".join(lines[start:start + 1000]) for start in range(0, len(lines), 1000)},
            "templates/all.yaml": '{{ define "case" }}' + template + """{{ end }}
                {{- range $name, $_ := .Files.Glob "texts/*" }}{{ range $.Files.Lines $name }}
                #={{ include "case" (b64dec . | trimPrefix " ") | b64enc }}={{ end }}{{ end }}"""})
        output = [line.strip() for line in program("template", chart).stdout.splitlines()]
        results = [base64.b64decode(line[2:-1]).decode(errors="replace") for line in output if line.startswith("#=")]
        assert len(results) == len(texts)
        return results

    return run


@pytest.fixture
def differences(evaluate, hookrun, helm):
    def compare(template, texts):
        rows = zip(texts, evaluate(hookrun, template, texts), evaluate(helm, template, texts))
        return sorted((row for row in rows if row[1] != row[2]), key=lambda row: len(row[0]))[:5]

    return compare


def read_cases(name):
    with open(ROOT / "tests/unit/data/formats" / name, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@pytest.mark.parametrize("name, function", [("yaml_read.jsonl", "fromYaml"), ("json_read.jsonl", "fromJson")])
def test_helm_reads_the_unit_cases_alike(evaluate, helm, name, function):
    cases = read_cases(name)
    results = evaluate(helm, f"{{{{ {function} . | toJson }}}}", [case["text"] for case in cases])
    for case, result in zip(cases, results):
        read = json.loads(result)
        assert read.get("Error", read) == case.get("error", case.get("value")), case


@pytest.mark.parametrize("field, function", [
    ("yaml", "toYaml"), ("pretty", "toYamlPretty"), ("json", "toJson"), ("toml", "toToml")])
def test_helm_writes_the_unit_cases_alike(evaluate, helm, field, function):
    cases = [case for case in read_cases("write.jsonl") if field in case]
    results = evaluate(helm, f"{{{{ mustFromJson . | {function} }}}}", [json.dumps(case["value"]) for case in cases])
    assert results == [case[field] for case in cases]


TOML_ROUND_TRIP = "{{ $read := fromToml . }}{{ $read.Error | default (toToml $read) }}"


def test_helm_reads_the_toml_cases_alike(evaluate, helm, differences):
    cases = read_cases("toml_read.jsonl")
    texts = [case["text"] for case in cases]
    assert evaluate(helm, TOML_ROUND_TRIP, texts) == [case.get("error", case.get("written")) for case in cases]
    assert not differences("{{ range fromToml . }}{{ typeOf . }} {{ . }};{{ end }}", texts)


@pytest.mark.parametrize("function", ["toYaml", "toYamlPretty", "toJson", "toRawJson", "toPrettyJson", "toToml",
                                      "toYaml | fromYaml | toJson", "toToml | fromToml | toJson"])
def test_random_values_are_written_as_helm_writes_them(differences, function):
    rng = random.Random(SEED)
    texts = [json.dumps(random_map(rng), ensure_ascii=rng.random() < 0.5) for _ in range(COUNT)]
    if "fromToml" in function:  # Helm loses items of a mixed array that has an empty key, or holds one
        texts = [text for text in texts if not re.search(r'"": \[|\[.*"": ', text)]
    assert not differences(f"{{{{ fromJson . | {function} }}}}", texts)


def test_random_scalars_are_read_as_helm_reads_them(differences):
    rng = random.Random(SEED)
    texts = ["".join(rng.choices("0011789+-._exXob:aF", k=rng.randint(1, 6))) for _ in range(COUNT * 4)]
    template = '{{ printf "a: %s\\n%s: b" . . | fromYaml | toJson }} {{ toYaml . }} {{ toYamlPretty . }}'
    assert not differences(template, texts)


def test_random_yaml_is_read_or_refused_as_helm_does(differences):
    rng = random.Random(SEED)
    texts = ["".join(rng.choices(YAML_PIECES, k=rng.randint(1, 12))) for _ in range(COUNT * 2)]
    for _ in range(COUNT):
        style = {"default_flow_style": rng.choice([None, False]), "default_style": rng.choice([None, None, "'", ">"])}
        texts.append(damage(rng, yaml.safe_dump(random_map(rng), allow_unicode=True, **style), YAML_PIECES))
    # Helm stops reading after a {} that starts a line with a key on it, and takes some tags that libyaml refuses.
    texts = [text for text in texts if not re.search(r"(\{\s*}|\[\s*]).*:|!\S*[][,]", text)]
    template = '{{ $read := fromYaml . }}{{ if $read.Error }}refused{{ else }}{{ toJson $read }}{{ end }}'
    assert not differences(template, texts)


def test_damaged_json_is_refused_in_the_words_of_helm(differences):
    rng = random.Random(SEED)
    texts = [damage(rng, json.dumps(random_map(rng, 3)), JSON_PIECES) for _ in range(COUNT)]
    assert not differences("{{ $read := fromJson . }}{{ $read.Error | default (toJson $read) }}", texts)


def random_toml(rng):
    """Few names, so that most documents come back to a key, by a header, a dotted key or an inline table."""
    def key():
        return ".".join(rng.choices("ab", k=rng.choice([1, 1, 2, 2, 3])))

    def line(*values):
        return rng.choice([f"[{key()}]", *(f"{key()} = {value}" for value in values)])

    return "\n".join([*(line(1, 2, "{c = 4}") for _ in range(rng.randint(1, 3))), line(5, [6], "{d = 7}")])


def test_toml_keys_are_redefined_or_refused_as_helm_does(differences):
    rng = random.Random(SEED)
    assert not differences('{{ $read := fromToml . }}{{ hasKey $read "Error" | ternary "refused" (toJson $read) }}',
                           [random_toml(rng) for _ in range(COUNT)])
