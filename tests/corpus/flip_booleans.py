#!/usr/bin/env python3
"""Flips booleans in the values of a corpus of charts, so that branches that are off by default are compared with Helm.

The corpus folder has a cases.tsv of "CHART<tab>VALUES" rows, and compare-render beside it does the comparing.
"""
import argparse
import json
import random
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import yaml

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
MOST_PROBES = 16  # a render that makes keys takes seconds


def booleans(node, path):
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from booleans(value, (*path, key.value))
    elif isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("true", "false"):
        yield path, node.value == "true"


def chart_booleans(archive):
    """Every boolean default of the chart and of its subchart folders, as (path, value)."""
    with tarfile.open(archive) as files:
        for member in files:
            _, *folders, name = member.name.split("/") if "/" in member.name else ("", "")
            if name == "values.yaml" and all(folder == "charts" for folder in folders[::2]):
                for document in yaml.compose_all(files.extractfile(member), LOADER):
                    yield from booleans(document, tuple(folders[1::2]))


def flipped_values(base, flips):
    """A values file: the base, and then a second document with the flips."""
    values = {}
    for (*parents, key), value in flips:
        inner = values
        for parent in parents:
            if not isinstance(inner.get(parent), dict):
                inner[parent] = {}
            inner = inner[parent]
        inner[key] = not value
    return f"{base}\n---\n{json.dumps(values)}\n"


def renders(program, archive, values):
    command = [program, "template", archive, "--kube-version", "1.34.3", "-f", "-"]
    return subprocess.run(command, input=values.encode(), capture_output=True).returncode == 0


def make_cases(program, archive, base, flips):
    """A refusal hides every other branch, so the flips that cause one are found by halving, and set aside.
    Gives the values with the flips that were found harmless, and then the values for each refusal."""
    kept, refused, pending = [], [], [flips]
    for _ in range(MOST_PROBES):
        if not pending:
            break
        batch = pending.pop()
        if renders(program, archive, flipped_values(base, kept + batch)):
            kept += batch
        elif len(batch) > 1:
            pending += [batch[:len(batch) // 2], batch[len(batch) // 2:]]
        else:
            refused.append(flipped_values(base, kept + batch))
    return [flipped_values(base, kept), *refused]


def write_corpus(folder, options):
    generator = random.Random(options.seed)
    rows = [row.split("\t")[:2] for row in (options.corpus / "cases.tsv").read_text().splitlines()]
    generator.shuffle(rows)
    cases, charts = [], set()
    for chart, values in rows:
        archive = options.corpus / chart
        base = "" if values == "-" else (options.corpus / values).read_text()
        if chart in charts or len(charts) == options.charts or not renders(options.program, archive, base):
            continue
        candidates = list(chart_booleans(archive))
        charts.update([chart] if candidates else [])
        for _ in range(options.rounds if candidates else 0):
            off, on = generator.choice([(1, 0), (0.6, 0.1), (0.3, 0.3)])
            flips = [flip for flip in candidates if generator.random() < (on if flip[1] else off)]
            for text in make_cases(options.program, archive, base, flips)[:1 + options.refusals]:
                name = folder / f"{len(cases)}-{archive.stem}.yaml"
                name.write_text(text)
                cases.append(f"{archive}\t{name}\tflipped\n")
    (folder / "cases.tsv").write_text("".join(cases))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: Path(path).resolve())
    parser.add_argument("corpus", type=lambda path: Path(path).resolve())
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--charts", type=int, help="how many charts to take (default: all)")
    parser.add_argument("--rounds", type=int, default=1, help="sets of flips for each chart")
    parser.add_argument("--refusals", type=int, default=1, help="the most refusals to compare for each set")
    parser.add_argument("--keep", type=Path, help="write the cases to this folder, and leave them there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        write_corpus(folder, options)
        sys.exit(subprocess.run([options.corpus.parent / "compare-render", options.program, folder]).returncode)


if __name__ == "__main__":
    main()
