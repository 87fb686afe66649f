"""How long it takes from a hook becoming ready to the next request, as a proxy between the two sees it."""
import statistics
import time
from contextlib import closing

from support.charts import hook, service, write_chart

HOOKS = 20


def measure_reaction(bench, program):
    """The median and the longest, in seconds."""
    hooks = [hook(service(f"hook-{index}", "LoadBalancer", ready_ms=100), weight=index) for index in range(HOOKS)]
    told = []

    def relay_and_note(exchange):
        with closing(exchange.ask_server()) as response:
            exchange.send_head(response.status, response.getheaders())
            for line in response:
                if b'"ingress"' in line:
                    told.append(time.monotonic())
                exchange.send_chunk(line)

    with bench.new_proxy() as proxy:
        proxy.rule = lambda request: relay_and_note if request.is_watch else None
        bench.run([program, "install", "rel", write_chart(bench.folder / "balancers", hooks)], bench.new_namespace(),
                  proxy.kubeconfig)
        writes = [request.time for request in proxy.requests if request.method == "PATCH"]
    assert len(told) == len(writes) == HOOKS
    delays = [write - ready for ready, write in zip(told, writes[1:])]
    return statistics.median(delays), max(delays)
