"""Reads the template cases in tests/unit/data/template, whose README gives the format, and asks Helm about them.

Run as a program, it fills in the missing answers of the files that it is given.
"""
import base64
import dataclasses
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

FOLDER = pathlib.Path(__file__).resolve().parents[1] / "unit" / "data" / "template"

# tpl keeps the definitions of one case from the next, and the copy does that for changes to the values.
RUN_ALL = """{{ range $path, $source := .Files.Glob "cases/*" }}
{{ base $path }}: "{{ tpl (toString $source) (dict "Values" (deepCopy $.Values)) | b64enc }}"
{{ end }}"""


@dataclasses.dataclass
class Case:
    place: str
    last_line: int
    template: bytes
    output: bytes | None = None
    error: bytes | None = None


def read_cases(path):
    cases = []
    previous = b""
    for number, line in enumerate(path.read_bytes().split(b"\n"), 1):
        mark, text = line[:1], line[2:]
        if mark == b">" and previous != mark:
            cases.append(Case(f"{path.name}:{number}", number, text))
        elif mark in (b">", b"=", b"~", b"!"):
            field = {b">": "template", b"!": "error"}.get(mark, "output")
            if mark == b"~":
                text = re.sub(rb"\\x(..)", lambda match: bytes.fromhex(match[1].decode()), text)
            setattr(cases[-1], field, getattr(cases[-1], field) + b"\n" + text if previous == mark else text)
            cases[-1].last_line = number
        previous = mark
    return cases


def write_chart(folder, files):
    for name, contents in {"Chart.yaml": b"apiVersion: v2\nname: case\nversion: 1.0.0\n", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    shutil.copy(FOLDER / "values.yaml", folder)
    return folder


def run_helm(*arguments):
    return subprocess.run([os.environ.get("HELM", "helm"), *arguments], capture_output=True, timeout=300,
                          env={**os.environ, "TZ": "UTC", "KUBECONFIG": os.devnull})


def helm_outputs(cases):
    """The output of each case, from one run; None if any of them fails."""
    files = {f"cases/{index:06}": case.template for index, case in enumerate(cases)}
    with tempfile.TemporaryDirectory() as scratch:
        result = run_helm("template", write_chart(pathlib.Path(scratch),
                                                  {**files, "templates/all.yaml": RUN_ALL.encode()}))
    if result.returncode:
        return None
    return [base64.b64decode(each) for each in re.findall(rb'^\d+: "(.*)"$', result.stdout, re.M)]


def helm_lint_reports(cases):
    """What `helm lint` says of each case. An error ends a render, but lint takes many charts in one run."""
    with tempfile.TemporaryDirectory() as scratch:
        charts = [write_chart(pathlib.Path(scratch, str(index)), {"templates/case.yaml": case.template})
                  for index, case in enumerate(cases)]
        return re.split(rb"^==> Linting .*\n", run_helm("lint", *charts).stdout, flags=re.M)[1:] if charts else []


def helm_error(case):
    """The error of one case, from a run of its own. Lint lets `required` and `fail` pass."""
    with tempfile.TemporaryDirectory() as scratch:
        stderr = run_helm("template", write_chart(pathlib.Path(scratch), {"templates/case.yaml": case.template})).stderr
    return stderr.removeprefix(b"Error: ").split(b"\n\nUse --debug")[0]


def answer(cases):
    """Sets the output or the error of each case."""
    for case, report in zip(cases, helm_lint_reports(cases), strict=True):
        if found := re.search(rb"^\[ERROR\] templates/: (.*?)\n\n", report, re.M | re.S):
            case.error = found[1]
    answer_by_halves([case for case in cases if case.error is None])


def answer_by_halves(cases):
    if (outputs := helm_outputs(cases)) is not None:
        for case, output in zip(cases, outputs, strict=True):
            case.output = output
    elif len(cases) == 1:
        cases[0].error = helm_error(cases[0])
    else:
        answer_by_halves(cases[:len(cases) // 2])
        answer_by_halves(cases[len(cases) // 2:])


def answer_lines(case):
    if case.error is not None:
        return [b"! " + case.error.split(b"\n")[-1].strip()]
    lines = case.output.decode(errors="surrogateescape").split("\n")
    if all(line.isprintable() and not line.endswith(" ") for line in lines):
        return [f"= {line}".rstrip().encode() for line in lines]
    return [b"~ " + re.sub(rb"[^ -~]|\\| \Z", lambda match: b"\\x%02x" % match[0][0], case.output)]


def fill_in(path):
    cases = [case for case in read_cases(path) if case.output is None and case.error is None]
    answer(cases)
    lines = path.read_bytes().split(b"\n")
    for case in reversed(cases):
        lines[case.last_line:case.last_line] = answer_lines(case)
    path.write_bytes(b"\n".join(lines))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        fill_in(pathlib.Path(argument))
