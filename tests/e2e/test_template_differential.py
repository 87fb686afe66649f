"""Renders random templates and values with hookrun and with Helm. Output and errors must be the same.

    HOOKRUN_DIFFERENTIAL_PROGRAMS  how many programs to try (default: 400)
    HOOKRUN_DIFFERENTIAL_SEED      the seed of the first; each of the others takes the next number (default: 0)
"""
import base64
import os
import re
import shutil

import pytest

from support.random_templates import Generator

BATCH = 200
PROGRAMS = int(os.environ.get("HOOKRUN_DIFFERENTIAL_PROGRAMS", 400))
FIRST_SEED = int(os.environ.get("HOOKRUN_DIFFERENTIAL_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + PROGRAMS)

# Helm is slow to start, and only `helm lint` takes many charts at once, but it shows nothing except errors. So a
# program that succeeds has its output put in one, as the name of a template that does not exist.
MAIN = '{{ include (include "random/templates/_program.tpl" . | b64enc | print "output:") . }}'
OUTPUT = re.compile(r'template: no template "output:([^"]*)"')


def write_program(folder, seed):
    generator = Generator(seed)
    (folder / "templates").mkdir(parents=True)
    (folder / "Chart.yaml").write_text("apiVersion: v2\nname: random\nversion: 1.0.0\n")
    (folder / "values.yaml").write_text(generator.values())
    (folder / "templates" / "_program.tpl").write_text(generator.template())
    (folder / "templates" / "main.yaml").write_text(MAIN)
    return folder


def outcome(message):
    """Bytes for a program's output, or text for its error."""
    found = OUTPUT.search(message)
    return base64.b64decode(found[1]) if found else message.strip()


def render(program, chart):
    return outcome(program.fails("template", chart).partition("Error: ")[2].partition("\nUse --debug")[0])


def lint_all(helm, charts):
    reports = re.split(r"^==> Linting .*\n", helm("lint", *charts, status=1).stdout, flags=re.M)[1:]
    return [outcome(report.partition("[ERROR] templates/: ")[2]) for report in reports]


def agree(ours, helms):
    if isinstance(ours, bytes) or isinstance(helms, bytes):
        return ours == helms
    # hookrun escapes what could steer a terminal, so errors are compared up to the first such character.
    for index, character in enumerate(helms):
        if character not in "\n\t" and not character.isprintable() or character == "\ufffd":
            return ours.startswith(helms[:index].rstrip())
    return ours == helms


@pytest.mark.parametrize("seeds", [SEEDS[start:start + BATCH] for start in range(0, PROGRAMS, BATCH)],
                         ids=lambda seeds: f"from-{seeds[0]}")
def test_random_programs_render_as_in_helm(hookrun, helm, tmp_path, seeds):
    charts = [write_program(tmp_path / str(seed), seed) for seed in seeds]
    differences, successes = [], 0
    for chart, helms in zip(charts, lint_all(helm, charts), strict=True):
        ours = render(hookrun, chart)
        if not agree(ours, helms):
            helms = render(helm, chart)  # lint lets `required` pass, so `template` has the last word
        if agree(ours, helms):
            successes += isinstance(ours, bytes)
            shutil.rmtree(chart)
        else:
            source = (chart / "templates" / "_program.tpl").read_text()
            differences.append(f"{chart}\n  source:  {source!r}\n  helm:    {helms!r}\n  hookrun: {ours!r}")
    assert not differences, "\n".join(differences)
    assert len(seeds) < BATCH or BATCH // 4 < successes < BATCH * 9 // 10, "the programs must both succeed and fail"
