"""Measures hookrun, Helm 3.19 and Helm 4.2 in turns, on the same work and the same throwaway cluster."""
import argparse
import os
import statistics
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable

import works
from measure import Bench, Failed
from reaction import measure_reaction

HOOKRUN = os.environ["HOOKRUN"]
HELMS = {"Helm 3.19": os.environ["HELM3"], "Helm 4.2": os.environ["HELM"]}


@dataclass
class Row:
    work: Callable
    delay: float = 0  # added to each round trip, in milliseconds
    counts_requests: bool = False
    with_helm: bool = True  # or it would take minutes


CONVERT = '{{ range $name, $_ := .Files.Glob "files/*" }}\n---\n{{ $.Files.Get $name | fromYaml | toJson }}{{ end }}'
CONTEXT = "{{ toYaml . }}"
KEYS = """{{- $ca := genCA "ca" 365 }}{{ range until 4 }}{{ $pair := genSignedCert "web" nil nil 365 $ca }}
# {{ list $ca.Cert $pair.Cert $pair.Key | toJson }}{{ end }}"""
REGEX = '# {{ regexMatch "^(a+)+$" (print (repeat 5000 "a") "b") }}'

# Those that leave the cluster busy come last.
COMPARED = {
    "template 100 subcharts": Row(partial(works.template_subcharts, size=100)),
    "template 1 MB of CRDs through fromYaml and toJson":
        Row(partial(works.template_over_files, text=CONVERT, megabytes=1)),
    "template the whole context, with 3 MB of files":
        Row(partial(works.template_over_files, text=CONTEXT, megabytes=3)),
    "template 5 RSA keys": Row(partial(works.template_text, text=KEYS)),
    "template a regex with nested repeats": Row(partial(works.template_text, text=REGEX)),
    "find a chart in a 30 MB index": Row(partial(works.find_in_index, helm=os.environ["HELM"], megabytes=30)),
    "list 200 releases of 60 KB": Row(partial(works.list_releases, size=200, kilobytes=60)),
    "history of 300 revisions of 60 KB": Row(partial(works.history, size=300, kilobytes=60)),
    "install 500 ConfigMaps": Row(partial(works.install_maps, size=500), counts_requests=True),
    "upgrade 5 of 500 ConfigMaps": Row(partial(works.upgrade_maps, size=500), counts_requests=True),
    "upgrade through 20 Pod hooks": Row(partial(works.upgrade_hooks, size=20), counts_requests=True),
    "upgrade through 20 Pod hooks, 50 ms away": Row(partial(works.upgrade_hooks, size=20), delay=50),
    "install with a hook that logs 50 MB": Row(partial(works.install_loud_hook, megabytes=50), with_helm=False),
    "upgrade 5 of 5,000 ConfigMaps": Row(partial(works.upgrade_maps, size=5000), with_helm=False),
    "uninstall 5,000 ConfigMaps": Row(partial(works.uninstall_maps, size=5000), with_helm=False),
    "install --wait 500 Deployments": Row(partial(works.install_deployments, size=500), with_helm=False),
}
DISTRIBUTION = "template every chart"
GROWN = {
    "template: subcharts": (works.template_subcharts, 10, 100),
    "template: steps of append": (partial(works.template_loop, function="append"), 1000, 10000),
    "template: steps of tpl": (partial(works.template_loop, function="tpl"), 1000, 10000),
    "lint: needs in one chain": (partial(works.plan_needs, shape="chain"), 500, 5000),
    "lint: needs of hooks that pull forward": (partial(works.plan_needs, shape="hooks"), 500, 5000),
    "lint: needs that are all missing": (partial(works.plan_needs, shape="missing"), 500, 5000),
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
    if isinstance(cost, Failed):
        print(cost, file=sys.stderr)
        return "failed", "", "", ""
    return (f"{cost.seconds * 1000:,.1f} ms", f"{cost.cpu_seconds * 1000:,.0f} ms", f"{cost.mebibytes:.1f} MiB",
            cost.requests or "")


def verdict(ours, helms):
    if not helms or any(isinstance(cost, Failed) for cost in (ours, *helms)):
        return ""
    return (f"{min(cost.seconds for cost in helms) / ours.seconds:.1f} times as fast, "
            f"{ours.mebibytes / min(cost.mebibytes for cost in helms):.0%} of the memory")


def compare_with_helm(bench, builds, rows, delay):
    """Gives whether this build did all the work."""
    heading("Work", "Program", "Time", "CPU", "Peak memory", "Requests", "Against the better Helm")
    succeeded = True
    for name, each in rows.items():
        programs = {**builds, **(HELMS if each.with_helm else {})}
        costs = bench.compare([each.work(bench, program) for program in programs.values()], delay or each.delay,
                              each.counts_requests)
        for index, (program, cost) in enumerate(zip(programs, costs)):
            row("" if index else name, program, *cells(cost),
                verdict(cost, costs[len(builds):]) if program in builds else "")
        succeeded &= not isinstance(costs[0], Failed)
    return succeeded


def measure_distribution(bench, builds, charts):
    """Over the charts that both Helms render with their default values. Gives whether this build rendered them all."""
    ratios = {build: [] for build in builds}
    for chart in charts:
        costs = bench.compare([works.template(bench, program, chart) for program in {**builds, **HELMS}.values()])
        helms = costs[len(builds):]
        if any(isinstance(cost, Failed) for cost in helms):
            continue
        for build, cost in zip(builds, costs):
            ratio = 0 if isinstance(cost, Failed) else min(helm.seconds for helm in helms) / cost.seconds
            ratios[build].append((ratio, chart.stem))
    if not ratios["hookrun"]:
        sys.exit("Helm renders none of the charts with their default values")

    heading("Times as fast as the better Helm", "Charts", "Worst", "Median", "Best", "Slower than Helm")
    for build, found in ratios.items():
        row(build, len(found), "%.1f (%s)" % min(found), f"{statistics.median(ratio for ratio, _ in found):.1f}",
            "%.1f (%s)" % max(found), sum(ratio < 1 for ratio, _ in found))
    print("\nEach chart:", ", ".join(f"{name} {ratio:.1f}" for ratio, name in sorted(ratios["hookrun"])), end="\n\n")
    return min(ratios["hookrun"])[0] > 0


def measure_growth(bench, builds, rows, delay):
    heading("Work", "Program", "Size", "Time", "CPU", "Peak memory", "Requests")
    succeeded = True
    for name, (work, *sizes) in rows.items():
        runs = [(build, size) for build in builds for size in sizes]
        costs = bench.compare([work(bench, builds[build], size) for build, size in runs], delay,
                              not name.startswith(("template", "lint")))
        for index, ((build, size), cost) in enumerate(zip(runs, costs)):
            row("" if index else name, build, f"{size:,}", *cells(cost))
            succeeded &= build != "hookrun" or not isinstance(cost, Failed)
    return succeeded


def charts_in(path):
    return sorted(path.glob("*.tgz")) if path.is_dir() and not (path / "Chart.yaml").exists() else [path]


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("--charts", nargs="+", type=Path, default=[], metavar="PATH",
        help=f'add the row "{DISTRIBUTION}": the worst, median and best of these charts, or folders of archives')
    add("--template", action="append", default=[], type=Path, metavar="CHART", help="add a row that renders this chart")
    add("--install", action="append", default=[], type=Path, metavar="CHART", help="and one that installs with --wait")
    add("--only", action="append", metavar="TEXT", help="run just the rows whose names hold TEXT; may be repeated")
    add("--list", action="store_true", help="print the names of the rows, and run nothing")
    add("--beside", metavar="PROGRAM", help="also measure this other build of hookrun")
    add("--runs", type=int, default=5, help="timed runs of each, of which the median counts (5)")
    add("--long-runs", type=int, default=1, metavar="RUNS", help="the same for what takes over a second (1)")
    add("--delay", type=float, default=0, metavar="MS", help="add this much to each round trip, in every row")
    add("--growth", action="store_true", help="measure hookrun alone, at usual and tenfold sizes")
    add("--cluster", type=Path, metavar="FOLDER", help="use or start the test cluster in this folder, and leave it up")
    return parser.parse_args()


def main():
    options = parse_options()
    builds = {"hookrun": HOOKRUN, **({"other build": options.beside} if options.beside else {})}
    rows = {**GROWN, "reaction": None} if options.growth else {
        **({DISTRIBUTION: None} if options.charts else {}),
        **{f"template {chart.stem}": Row(partial(works.template, chart=chart)) for chart in options.template},
        **{name: each for name, each in COMPARED.items() if name.startswith("template")},
        **{f"install --wait {chart.stem}": Row(partial(works.install, chart=chart), counts_requests=True)
           for chart in options.install},
        **COMPARED}
    rows = {name: each for name, each in rows.items() if any(text in name for text in options.only or [""])}
    if not rows:
        sys.exit("no row has such a name: see --list")
    if options.list:
        return print(*rows, sep="\n")

    succeeded = True
    with tempfile.TemporaryDirectory() as folder, \
            closing(Bench(Path(folder), options.runs, options.long_runs, options.cluster)) as bench:
        if DISTRIBUTION in rows:
            charts = [chart for path in options.charts for chart in charts_in(path)]
            succeeded = measure_distribution(bench, builds, charts)
        if "reaction" in rows:
            print("From a hook being ready to the next request: %.1f ms (median), %.1f ms (longest)\n"
                  % tuple(seconds * 1000 for seconds in measure_reaction(bench, HOOKRUN)))
        if table := {name: each for name, each in rows.items() if each}:
            succeeded &= (measure_growth if options.growth else compare_with_helm)(bench, builds, table, options.delay)
    sys.exit(not succeeded)


if __name__ == "__main__":
    main()
