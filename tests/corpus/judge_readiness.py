#!/usr/bin/env python3
"""Compares the verdicts of `hookrun ready` with the labels of a corpus of custom resources.

The corpus folder has a cases.jsonl of {"name", "expect", "object"} lines. Objects that are being deleted or have no
status are left out. Exits 1 if a target is missed.
"""
import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

Object = dict[str, Any]


class Figures(NamedTuple):
    """Percentages."""
    agree: float
    unready_called_current: float
    ready_called_otherwise: float

    def meet_targets(self) -> bool:
        return self.agree >= 85 and self.unready_called_current <= 10 and self.ready_called_otherwise <= 5

    def __str__(self) -> str:
        return (f"{self.agree:.1f}% agree, {self.unready_called_current:.1f}% of the unready are called Current, "
                f"{self.ready_called_otherwise:.1f}% of the ready are called anything else")


def read_cases(folder: Path) -> list[Object]:
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    return [case for case in cases
            if case["object"].get("status") and not case["object"].get("metadata", {}).get("deletionTimestamp")]


def named(item: Object, number: int) -> Object:
    """Many objects share a name, and some have none."""
    return {**item, "metadata": {**item.get("metadata", {}), "name": f"case-{number}"}}


def disguised(item: Object) -> Object:
    """The object in a group that only the generic rule covers."""
    return {**item, "apiVersion": "unheard-of.example.com/v1"}


def judge(program: str, objects: list[Object]) -> list[Object]:
    stream = "\n---\n".join(json.dumps(named(item, number)) for number, item in enumerate(objects))
    done = subprocess.run([program, "ready", "-f", "-", "-o", "json"], input=stream, capture_output=True, text=True)
    if not done.stdout:
        sys.exit(done.stderr)
    verdicts = {verdict["name"]: verdict for verdict in json.loads(done.stdout)}
    return [verdicts[f"case-{number}"] for number in range(len(objects))]


def percent(outcomes: list[bool]) -> float:
    return 100 * sum(outcomes) / len(outcomes)


def score(cases: list[Object], verdicts: list[Object]) -> Figures:
    pairs = [(case["expect"], verdict["status"]) for case, verdict in zip(cases, verdicts)]
    return Figures(percent([given == expected for expected, given in pairs]),
                   percent([given == "Current" for expected, given in pairs if expected != "Current"]),
                   percent([given != "Current" for expected, given in pairs if expected == "Current"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list the disagreements")
    arguments = parser.parse_args()

    cases = read_cases(arguments.corpus)
    verdicts = judge(arguments.program, [case["object"] for case in cases])
    for case, verdict in zip(cases, verdicts):
        if arguments.verbose and case["expect"] != verdict["status"]:
            print(f"{case['name']}: labelled {case['expect']}, judged {verdict['status']}: {verdict['message']}")

    figures = score(cases, verdicts)
    print(f"{len(cases)} objects")
    print("all rules:", figures)
    print("generic rule alone:", score(cases, judge(arguments.program, [disguised(case["object"]) for case in cases])))
    return 0 if figures.meet_targets() else 1


if __name__ == "__main__":
    sys.exit(main())
