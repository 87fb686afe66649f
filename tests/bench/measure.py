"""Runs one command and says what it cost."""
import os
import statistics
import subprocess
import time
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from support import eventually
from support.api import Api
from support.charts import resource
from support.cluster import Cluster
from support.proxy import FaultProxy, TcpProxy


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float
    requests: int


class Bench:
    """A folder, and a cluster that starts when first needed. `delay` is the round trip that is added, in seconds."""

    def __init__(self, folder, runs, delay):
        self.folder, self.runs, self.delay, self.numbers = folder, runs, delay, count()
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "KUBECONFIG": str(folder / "none")}

    @cached_property
    def cluster(self):
        cluster = Cluster(self.folder / "cluster")
        cluster.control("up")
        return cluster

    @cached_property
    def kubeconfig(self):
        if not self.delay:
            return self.cluster.kubeconfig
        proxy = TcpProxy(self.cluster, self.folder / "slow-kubeconfig")
        proxy.delay = self.delay / 2
        return proxy.kubeconfig

    def close(self):
        if "cluster" in vars(self):
            self.cluster.control("down")

    def new_namespace(self):
        api = Api(self.cluster, f"bench-{next(self.numbers)}")
        api.create(resource("v1", "Namespace", api.namespace))
        eventually(lambda: api.get("ServiceAccount", "default"))
        return api

    def new_proxy(self):
        return closing(FaultProxy(self.cluster, self.folder / "proxy-kubeconfig"))

    def start(self, words, api=None, kubeconfig=None):
        place = {"KUBECONFIG": str(kubeconfig or self.kubeconfig), "HELM_NAMESPACE": api.namespace} if api else {}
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
            raise SystemExit(f"{' '.join(map(str, words))} failed:\n{(self.folder / 'stderr').read_text()}")
        return seconds, usage.ru_utime + usage.ru_stime

    def peak_memory(self, words, api):
        """A child of ours would start with Python's own peak, so a small program stands in between."""
        self.run(["time", "-f", "%M", "-o", self.folder / "memory", *words], api)
        return int((self.folder / "memory").read_text()) / 1024

    def requests(self, words, api):
        if not api:
            return 0
        with self.new_proxy() as proxy:
            self.run(words, api, proxy.kubeconfig)
            return len(proxy.requests)

    def compare(self, works):
        """Each work is a generator of (words, api), which prepares a run before it yields it, and tidies up after.
        The works take turns. The first run of each gives its memory and warms its caches; the last counts requests."""
        def each(measure):
            results = []
            for work in works:
                results.append(measure(*next(work)))
                next(work)
            return results

        memory = each(self.peak_memory)
        times = zip(*(each(self.run) for _ in range(self.runs)))
        return [Cost(*map(statistics.median, zip(*runs)), mebibytes, requests)
                for runs, mebibytes, requests in zip(list(times), memory, each(self.requests))]
