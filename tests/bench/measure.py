"""Runs one command and says what it cost."""
import os
import secrets
import statistics
import subprocess
import time
from contextlib import closing
from dataclasses import dataclass
from functools import cache, cached_property

from support import eventually
from support.api import Api
from support.charts import resource
from support.cluster import Cluster
from support.proxy import FaultProxy, TcpProxy


LONG_RUN = 1  # seconds


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float
    requests: int


class Failed(Exception):
    pass


class Bench:
    """A folder, and a cluster that starts when first needed. A `cluster_folder` that is given is used and left up."""

    def __init__(self, folder, runs, long_runs, cluster_folder=None):
        self.folder, self.runs, self.long_runs, self.cluster_folder = folder, runs, long_runs, cluster_folder
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "KUBECONFIG": str(folder / "none")}

    @cached_property
    def cluster(self):
        cluster = Cluster(self.cluster_folder or self.folder / "cluster")
        cluster.start_once()
        return cluster

    @cache
    def kubeconfig(self, delay):
        """`delay` is added to each round trip, in milliseconds."""
        if not delay:
            return self.cluster.kubeconfig
        proxy = TcpProxy(self.cluster, self.folder / f"kubeconfig-{delay}")
        proxy.delay = delay / 2000
        return proxy.kubeconfig

    def close(self):
        if "cluster" in vars(self) and not self.cluster_folder:
            self.cluster.control("down")

    def new_namespace(self):
        api = Api(self.cluster, f"bench-{secrets.token_hex(4)}")
        api.create(resource("v1", "Namespace", api.namespace))
        eventually(lambda: api.get("ServiceAccount", "default"))
        return api

    def new_proxy(self):
        return closing(FaultProxy(self.cluster, self.folder / "proxy-kubeconfig"))

    def start(self, words, api=None, kubeconfig=None):
        place = {"KUBECONFIG": str(kubeconfig or self.cluster.kubeconfig),
                 "HELM_NAMESPACE": api.namespace} if api else {}
        with open(self.folder / "stderr", "w") as stderr:
            return subprocess.Popen(list(map(str, words)), env={**self.environment, **place},
                                    stdout=subprocess.DEVNULL, stderr=stderr)

    def run(self, words, api=None, kubeconfig=None):
        """The wall and processor time, in seconds."""
        started = time.perf_counter()
        process = self.start(words, api, kubeconfig)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        if status:
            raise Failed(f"{' '.join(map(str, words))} failed:\n{(self.folder / 'stderr').read_text()[-2000:]}")
        return seconds, usage.ru_utime + usage.ru_stime

    def first_run(self, words, api, kubeconfig):
        """A child of ours would start with Python's own peak, so a small program stands in between."""
        times = self.run(["time", "-f", "%M", "-o", self.folder / "memory", *words], api, kubeconfig)
        return times, int((self.folder / "memory").read_text()) / 1024

    def requests(self, words, api, _):
        with self.new_proxy() as proxy:
            self.run(words, api, proxy.kubeconfig)
            return len(proxy.requests)

    def compare(self, works, delay=0, counts_requests=False):
        """Each work is a generator of (words, api), which prepares a run before it yields it, and tidies up after.
        The works take turns. The first run of each gives its memory and warms its caches, and is timed only if it is
        a long one. Another run counts the requests. A work that fails gives the exception in place of its cost."""
        failures = {}

        def measure(work, method):
            try:
                words, api = next(work)
                result = method(words, api, api and self.kubeconfig(delay))
                next(work)
                return result
            except Failed as failure:
                failures[work] = failure

        times, wanted, memory = {}, {}, {}
        for work in works:
            first, memory[work] = measure(work, self.first_run) or ((0, 0), 0)
            times[work], wanted[work] = ([first], self.long_runs) if first[0] >= LONG_RUN else ([], self.runs)
        while waiting := [work for work in works if work not in failures and len(times[work]) < wanted[work]]:
            for work in waiting:
                times[work].append(measure(work, self.run))
        requests = {work: measure(work, self.requests) for work in works if counts_requests and work not in failures}
        return [failures.get(work) or
                Cost(*map(statistics.median, zip(*times[work])), memory[work], requests.get(work, 0)) for work in works]
