"""Measures hookrun, Helm 3.19 and Helm 4.2 in turns, on the same work and the same throwaway cluster."""
import argparse
import os
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import works
from measure import Bench
from reaction import measure_reaction

PROGRAMS = {"hookrun": os.environ["HOOKRUN"], "Helm 3.19": os.environ["HELM3"], "Helm 4.2": os.environ["HELM"]}
COMPARED = {
    "template 100 subcharts": partial(works.template_subcharts, size=100),
    "find a chart in a 30 MB index": partial(works.find_in_index, helm=os.environ["HELM"], megabytes=30),
    "install 500 ConfigMaps": partial(works.install_maps, size=500),
    "upgrade 5 of 500 ConfigMaps": partial(works.upgrade_maps, size=500),
    "upgrade through 20 Pod hooks": partial(works.upgrade_hooks, size=20),
}
GROWN = {
    "template: subcharts": (works.template_subcharts, 10, 100),
    "template: steps of append": (partial(works.template_loop, function="append"), 1000, 10000),
    "template: steps of tpl": (partial(works.template_loop, function="tpl"), 1000, 10000),
    "upgrade: Pod hooks": (works.upgrade_hooks, 20, 200),
    "upgrade: stored revisions": (works.upgrade_long_history, 50, 500),
    "list: releases": (works.list_releases, 100, 1000),
    "upgrade: objects, 5 changed": (works.upgrade_maps, 500, 5000),
    "install: objects": (works.install_maps, 500, 5000),
    "upgrade --wait: unrelated pods and Secrets": (works.upgrade_among_others, 0, 5000),
}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    row(*cells)
    print("|---" * len(cells) + "|")


def cells(cost):
    return (f"{cost.seconds * 1000:,.0f} ms", f"{cost.cpu_seconds * 1000:,.0f} ms", f"{cost.mebibytes:.1f} MiB",
            cost.requests or "")


def compare_with_helm(bench, chosen):
    heading("Work", "Program", "Time", "CPU", "Peak memory", "Requests", "Against the better Helm")
    for name, work in chosen.items():
        ours, *theirs = bench.compare([work(bench, program) for program in PROGRAMS.values()])
        verdict = (f"{min(cost.seconds for cost in theirs) / ours.seconds:.1f} times as fast, "
                   f"{ours.mebibytes / min(cost.mebibytes for cost in theirs):.0%} of the memory")
        for program, cost in zip(PROGRAMS, (ours, *theirs)):
            row(name if cost is ours else "", program, *cells(cost), verdict if cost is ours else "")


def measure_growth(bench, chosen):
    heading("Work", "Size", "Time", "CPU", "Peak memory", "Requests")
    for name, (work, *sizes) in chosen.items():
        for size, cost in zip(sizes, bench.compare([work(bench, PROGRAMS["hookrun"], size) for size in sizes])):
            row(name if size == sizes[0] else "", f"{size:,}", *cells(cost))


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--template", action="append", default=[], metavar="CHART", help="also render this chart")
    parser.add_argument("--install", action="append", default=[], metavar="CHART", help="also install it with --wait")
    parser.add_argument("--only", default="", metavar="TEXT", help="run just the works whose names hold TEXT")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each, of which the median counts")
    parser.add_argument("--delay", type=float, default=0, metavar="MS", help="add this much to each round trip")
    parser.add_argument("--growth", action="store_true", help="measure hookrun alone, at usual and tenfold sizes")
    options = parser.parse_args()

    def chosen(table):
        return {name: work for name, work in table.items() if options.only in name}

    rendered = {f"template {Path(chart).stem}": partial(works.template, chart=chart) for chart in options.template}
    installed = {f"install --wait {Path(chart).stem}": partial(works.install, chart=chart) for chart in options.install}
    delay = options.delay / 1000
    with tempfile.TemporaryDirectory() as folder, closing(Bench(Path(folder), options.runs, delay)) as bench:
        if not options.growth:
            return compare_with_helm(bench, chosen({**rendered, **COMPARED, **installed}))
        reaction = options.only in "reaction" and measure_reaction(bench, PROGRAMS["hookrun"])
        measure_growth(bench, chosen(GROWN))
        if reaction:
            print("\nFrom a hook being ready to the next request: %.1f ms (median), %.1f ms (longest)"
                  % tuple(seconds * 1000 for seconds in reaction))


if __name__ == "__main__":
    main()
