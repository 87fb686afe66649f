#!/usr/bin/env python3
"""Compares the verdicts of `hookrun ready` with the labels of a corpus of custom resources.

The corpus folder has a cases.jsonl of {"name", "expect", "object"} lines. Objects that are being deleted or have no
status are left out. A third of the API groups are held out: they are scored apart, and their cases are never listed, so
that a rule cannot be fitted to them. Exits 1 if a target is missed.
"""
import argparse
import hashlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

Object = dict[str, Any]
Judged = list[tuple[Object, Object]]  # each case with its verdict


class Figures(NamedTuple):
    """Percentages."""
    exact: float
    unready_passed: float
    ready_held: float

    def meet(self, target: "Figures") -> bool:
        return (self.exact >= target.exact and self.unready_passed <= target.unready_passed
                and self.ready_held <= target.ready_held)

    def __str__(self) -> str:
        return (f"{self.exact:.1f}% exact, {self.unready_passed:.1f}% of the unready passed, "
                f"{self.ready_held:.1f}% of the ready held")


ALL_RULES_TARGET = Figures(88, 8, 3)
GENERIC_TARGET = Figures(80, 20, 5)


def read_cases(folder: Path) -> list[Object]:
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    return [case for case in cases
            if case["object"].get("status") and not case["object"].get("metadata", {}).get("deletionTimestamp")]


def is_held_out(case: Object) -> bool:
    group = case["object"].get("apiVersion", "").split("/")[0]
    return hashlib.sha256(group.encode()).digest()[0] % 3 == 0


def named(item: Object, number: int) -> Object:
    """Many objects share a name, and some have none."""
    return {**item, "metadata": {**item.get("metadata", {}), "name": f"case-{number}"}}


def disguised(case: Object) -> Object:
    """The case's object in a group that only the generic rule covers."""
    return {**case["object"], "apiVersion": "unheard-of.example.com/v1"}


def judge(program: str, objects: list[Object]) -> list[Object]:
    stream = "\n---\n".join(json.dumps(named(item, number)) for number, item in enumerate(objects))
    done = subprocess.run([program, "ready", "-f", "-", "-o", "json"], input=stream, capture_output=True, text=True)
    if not done.stdout:
        sys.exit(done.stderr)
    verdicts = {verdict["name"]: verdict for verdict in json.loads(done.stdout)}
    return [verdicts[f"case-{number}"] for number in range(len(objects))]


def percent(outcomes: list[bool]) -> float:
    return 100 * sum(outcomes) / max(len(outcomes), 1)


def score(judged: Judged) -> Figures:
    pairs = [(case["expect"], verdict["status"]) for case, verdict in judged]
    return Figures(percent([given == expected for expected, given in pairs]),
                   percent([given == "Current" for expected, given in pairs if expected != "Current"]),
                   percent([given != "Current" for expected, given in pairs if expected == "Current"]))


def report(title: str, judged: Judged, target: Figures, verbose: bool) -> bool:
    """Prints the figures, and tells whether those of all the cases meet the target."""
    studied = [(case, verdict) for case, verdict in judged if not is_held_out(case)]
    held_out = [(case, verdict) for case, verdict in judged if is_held_out(case)]
    print(f"{title} (the target is {target})")
    for case, verdict in studied:
        if verbose and case["expect"] != verdict["status"]:
            print(f"  {case['name']}: labelled {case['expect']}, judged {verdict['status']}: {verdict['message']}")
    for name, part in (("all", judged), ("studied", studied), ("held out", held_out)):
        if part:
            print(f"  {name}, {len(part)} objects: {score(part)}")
    return score(judged).meet(target)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list the disagreements that are not held out")
    arguments = parser.parse_args()

    cases = read_cases(arguments.corpus)
    whole = list(zip(cases, judge(arguments.program, [case["object"] for case in cases])))
    generic = list(zip(cases, judge(arguments.program, [disguised(case) for case in cases])))
    targets_met = [report("all rules", whole, ALL_RULES_TARGET, arguments.verbose),
                   report("the generic rule alone", generic, GENERIC_TARGET, arguments.verbose)]

    aborted = [case["name"] for case, verdict in generic
               if case["expect"] != "Failed" and verdict["status"] == "Failed" and verdict["certain"]]
    print(f"certain failures by the generic rule that are not labelled Failed: {len(aborted)}", *aborted)
    return 0 if all(targets_met) and not aborted else 1


if __name__ == "__main__":
    sys.exit(main())
