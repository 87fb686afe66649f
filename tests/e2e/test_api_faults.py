"""Faults between hookrun and the API server: none may fail a release, or make anything happen twice."""
import random
from contextlib import closing

import pytest

from support import eventually
from support.api import Api, allow
from support.charts import config_map, deployment, hook, hook_job, hook_pod, pod, resource
from support.proxy import answer, cut_after, cut_before, end_watch, first, hold, stall
from support.tunnels import GoawayProxy


@pytest.fixture
def install(hookrun, proxy):
    return lambda chart, *flags, **options: hookrun("install", chart, "--kubeconfig", proxy.kubeconfig, *flags,
                                                    **options)


def writes_config_map(request):
    return request.is_write and "/configmaps" in request.path


def big_chart(make_chart, count):
    return make_chart(hook_pod("before", run_ms=300), hook_job("after", "post-install"), files={
        "templates/many.yaml": [config_map(f"many-{index}", index=str(index)) for index in range(count)]})


def assert_installed_once(api, recorder, count):
    assert len(api.names("ConfigMap", "app.kubernetes.io/managed-by=Helm")) == count
    assert len(recorder.changes("Pod", "before", "ADDED")) == len(recorder.changes("Job", "after", "ADDED")) == 1
    assert api.names("Secret", "owner=helm,status=deployed") == ["sh.helm.release.v1.app.v1"]


def test_large_install_while_each_connection_is_cut_after_a_second(hookrun, make_chart, tcp_proxy, api, record):
    recorder, tcp_proxy.cut_after = record("Pod", "Job"), 1
    hookrun("install", big_chart(make_chart, 1500), "--kubeconfig", tcp_proxy.kubeconfig)
    assert_installed_once(api, recorder, 1500)


def test_large_install_while_a_fifth_of_requests_fail(install, make_chart, proxy, api, record):
    faults = [answer(429), answer(500), answer(503, body=b"<html>"), cut_before(), cut_after()]
    recorder, dice = record("Pod", "Job"), random.Random(1)
    proxy.rule = lambda request: dice.choice(faults) if dice.random() < 0.2 else None
    install(big_chart(make_chart, 1500))
    assert_installed_once(api, recorder, 1500)


@pytest.mark.parametrize("method", ["--server-side=true", "--server-side=false"])
def test_goaway(hookrun, make_chart, cluster, api, record, tmp_path, method):
    recorder = record("Pod", "Job")
    with closing(GoawayProxy(cluster, tmp_path / "kubeconfig", requests=25)) as proxy:
        hookrun("install", big_chart(make_chart, 120), method, "--kubeconfig", proxy.kubeconfig)
    assert proxy.connections >= 5
    assert_installed_once(api, recorder, 120)


def test_requests_share_one_connection(hookrun, make_chart, tcp_proxy):
    chart = make_chart(*(config_map(f"many-{index}") for index in range(150)))
    hookrun("install", chart, "--kubeconfig", tcp_proxy.kubeconfig)
    assert tcp_proxy.connections <= 2  # the lock's renewal has its own


def test_retry_after_is_honoured(install, make_chart, proxy):
    proxy.rule = first(1, writes_config_map, answer(429, {"Retry-After": "1"}))
    install(make_chart(config_map("settings")))
    refused, repeated = filter(writes_config_map, proxy.requests)
    assert repeated.time - refused.time >= 1


def test_qps_spaces_requests(install, make_chart, proxy):
    install(make_chart(*(config_map(f"many-{index}") for index in range(10))), "--qps", "50", "--burst-limit", "1")
    times = [request.time for request in proxy.requests if writes_config_map(request)]
    assert times[-1] - times[0] >= 0.1


@pytest.mark.parametrize("method", ["--server-side=true", "--server-side=false"])
def test_every_write_loses_its_first_reply(hookrun, make_chart, proxy, api, record, method):
    seen = set()

    def lose_first_reply(request):
        key = (request.method, request.path, request.body)
        if request.is_write and key not in seen:
            seen.add(key)
            return cut_after()

    nameless = hook(pod("nameless"), "pre-install")
    nameless["metadata"]["generateName"] = nameless["metadata"].pop("name") + "-"
    recorder, proxy.rule = record("Pod"), lose_first_reply
    through = ("--kubeconfig", proxy.kubeconfig)
    hookrun("install", make_chart(nameless, config_map("a", key="1"), config_map("b")), method, *through)
    hookrun("upgrade", make_chart(config_map("a", key="2")), *through)
    assert (api.get("ConfigMap", "a")["data"], api.get("ConfigMap", "b")) == ({"key": "2"}, None)
    assert len(recorder.changes("Pod", type="ADDED")) == 1
    hookrun("uninstall", "app", *through)
    assert api.names("Secret") == api.names("Lease") == []


def test_a_strangers_object_is_not_taken_for_our_lost_create(install, make_chart, proxy, api):
    proxy.rule = first(1, writes_config_map, cut_before(lambda: api.create(config_map("settings", owner="them"))))
    assert "already exists" in install(make_chart(config_map("settings")), "--server-side=false", status=1).stderr
    assert api.get("ConfigMap", "settings")["data"] == {"owner": "them"}


def test_conflicts_of_the_servers_own_are_retried(hookrun, install, make_chart, proxy, api):
    proxy.rule = first(3, writes_config_map, answer(409))
    install(make_chart(config_map("settings")), "--server-side=false")
    proxy.rule = first(3, writes_config_map, answer(409))
    hookrun("uninstall", "app", "--kubeconfig", proxy.kubeconfig)
    assert not api.get("ConfigMap", "settings")


def test_reply_that_stops_short(hookrun, proxy):
    proxy.rule = first(2, lambda request: "/secrets" in request.path, answer(200, body=b'{"items": [{"kind": "Sec'))
    hookrun("list", "--kubeconfig", proxy.kubeconfig)


def test_a_mistake_reported_as_500_is_not_retried(install, make_chart, proxy):
    stderr = install(make_chart(resource("v1", "ConfigMap", "settings", daat={})), status=1).stderr
    assert "daat" in stderr and len(list(filter(writes_config_map, proxy.requests))) == 1


def test_refusal_that_comes_before_a_large_body_is_sent(hookrun, make_chart, limited_kubeconfig):
    kubeconfig = limited_kubeconfig(allow("secrets leases"), allow(verbs="get list"))
    chart = make_chart(config_map("large", text='{{ repeat 900000 "x" }}'))
    stderr = hookrun.fails("install", chart, "--kubeconfig", kubeconfig, "--timeout", "20s")
    assert 'ConfigMap "large"' in stderr and "403" in stderr and "(tried " not in stderr


def test_retries_end_with_the_timeout(install, make_chart, proxy):
    proxy.rule = lambda request: answer(503) if writes_config_map(request) else None
    stderr = install(make_chart(config_map("settings")), "--timeout", "2s", status=1).stderr
    assert 'ConfigMap "settings"' in stderr and "Service Unavailable (tried " in stderr


@pytest.mark.parametrize("fault", [end_watch(), end_watch(status=410), answer(410), answer(429), cut_before()],
                         ids=["ends", "expires", "is refused as expired", "is throttled", "is cut"])
def test_watch_that(install, make_chart, proxy, fault):
    proxy.rule = first(3, lambda request: request.is_watch and "/deployments" in request.path, fault)
    install(make_chart(deployment("web", start_ms=400)), "--wait")
    assert any(request.is_watch and "/deployments" in request.path for request in proxy.requests)


def test_deletion_that_a_watch_missed(install, make_chart, proxy, api):
    def delete_and_expire(exchange):
        api.request("DELETE", api.path("Pod", "slow"), {"gracePeriodSeconds": 0})
        answer(410)(exchange)

    proxy.rule = first(1, lambda request: request.is_watch and "/pods" in request.path, delete_and_expire)
    assert "deleted" in install(make_chart(hook_pod("slow", run_ms=60_000)), "--timeout", "30s", status=1).stderr


def test_watch_that_goes_silent(install, make_chart, proxy):
    proxy.rule = lambda request: stall() if request.is_watch else None
    install(make_chart(hook_pod("slow", run_ms=200)), "--timeout", "8s")


def test_http2_connection_that_dies_without_a_word(hookrun, make_chart, tcp_proxy, api):
    running = hookrun.start("install", make_chart(hook_pod("slow", run_ms=1000)), "--timeout", "12s",
                            "--kubeconfig", tcp_proxy.kubeconfig)
    eventually(lambda: api.get("Pod", "slow"))
    tcp_proxy.delay = 600  # holds up all that follows on the connections that are in use now
    eventually(lambda: api.get("Pod", "slow")["status"]["phase"] == "Succeeded")
    tcp_proxy.delay = 0
    running.wait()


def test_request_that_is_never_answered(install, make_chart, proxy, api):
    proxy.rule = first(1, writes_config_map, lambda exchange: exchange.rfile.read(1))
    install(make_chart(config_map("settings")), "--timeout", "6s")
    assert api.get("ConfigMap", "settings")


def test_a_list_may_take_as_long_as_the_server_allows(hookrun, make_chart, proxy):
    hookrun("install", make_chart())
    proxy.rule = lambda request: hold(35) if "/secrets" in request.path and "labelSelector" in request.query else None
    assert hookrun("history", "app", "-o", "json", "--kubeconfig", proxy.kubeconfig).json()[0]["revision"] == 1
    assert sum("labelSelector" in request.query for request in proxy.requests) == 1


def test_only_the_first_slow_request_is_taken_for_a_dead_connection(install, make_chart, proxy):
    proxy.rule = lambda request: hold(3) if writes_config_map(request) else None
    install(make_chart(hook(config_map("early")), config_map("late")), "--timeout", "5s", "--hook-timeout", "1m")
    assert sum(writes_config_map(request) and "late" in str(request.body) for request in proxy.requests) == 1


def listing_chart(make_chart, names):
    """Has an item of each name in each list that a strategic merge patch merges."""
    def each(make):
        return [make(name, 8000 + ord(name)) for name in names]

    web = deployment("web", spec={
        "containers": each(lambda name, _: {"name": name, "image": "busybox"}),
        "initContainers": [{
            "name": "setup", "image": "busybox", "env": each(lambda name, _: {"name": name, "value": "x"}),
            "ports": each(lambda _, port: {"containerPort": port}),
            "volumeMounts": each(lambda name, _: {"name": name, "mountPath": f"/{name}"})}],
        "volumes": each(lambda name, _: {"name": name, **({"emptyDir": {}} if name == names[0] else
                                                          {"configMap": {"name": name}})}),
        "imagePullSecrets": each(lambda name, _: {"name": name}),
        "hostAliases": each(lambda name, _: {"ip": f"127.0.0.{ord(name)}", "hostnames": [name]}),
        "topologySpreadConstraints": each(lambda name, _: {"topologyKey": name, "maxSkew": 1,
                                                           "whenUnsatisfiable": "ScheduleAnyway"})}, replicas=0)
    template = {"spec": {**web["spec"]["template"]["spec"], "restartPolicy": "Never"}}
    web["spec"]["strategy"] = {"type": "RollingUpdate" if "a" in names else "Recreate"}
    return make_chart(
        web, resource("v1", "ServiceAccount", "web", secrets=each(lambda name, _: {"name": name})),
        resource("batch/v1", "CronJob", "web", spec={
            "schedule": "0 0 1 1 *", "suspend": True, "jobTemplate": {"spec": {"template": template}}}),
        resource("v1", "Service", "web", spec={"ports": each(lambda name, port: {"name": name, "port": port})}),
        resource("policy/v1", "PodDisruptionBudget", "web", spec={"selector": {"matchLabels": {names: "x"}}}))


@pytest.mark.parametrize("status", [403, 404, 503])
def test_client_side_upgrade_sends_the_same_patches_without_openapi(hookrun, make_chart, proxy, status):
    def patches(rule):
        hookrun("install", listing_chart(make_chart, "ab"), "--server-side=false")
        proxy.rule, proxy.requests = rule, []
        hookrun("upgrade", listing_chart(make_chart, "bc"), "--kubeconfig", proxy.kubeconfig)
        hookrun("uninstall", "app")
        assert any(request.path.startswith("/openapi") for request in proxy.requests)
        return {request.path: request.json() for request in proxy.requests
                if request.is_write and request.method == "PATCH"}

    expected = patches(lambda request: None)
    assert len(expected) == 5
    assert patches(lambda request: answer(status) if request.path.startswith("/openapi") else None) == expected


@pytest.mark.parametrize("verbs", ["get list", "get"])
def test_polling_without_the_right_to_watch(hookrun, make_chart, limited_kubeconfig, api, verbs):
    kubeconfig = limited_kubeconfig(allow("secrets leases"), allow(verbs=f"{verbs} create patch update delete"))
    hookrun("install", make_chart(hook_pod("first", run_ms=300), deployment("web", start_ms=300)), "--wait",
            "--kubeconfig", kubeconfig)
    assert api.get("Deployment", "web")["status"]["readyReplicas"] == 1


@pytest.mark.parametrize("width", [1, 70_000], ids=["short, read again", "long, resumed by time"])
def test_cut_log_loses_and_doubles_no_line(install, make_chart, proxy, width):
    """The scripted node keeps no times, so the proxy plays the kubelet."""
    log = [("01.1", "one"), ("01.2", "x" * width), ("02.1", "y" * width), ("02.2", "same"), ("02.2", "same"),
           ("02.2", "same"), ("03.5", "last")]
    lines = [f"2026-01-01T00:00:{time}Z {text}\n" for time, text in log]
    ends = iter([2, 1, 4, 5, None])

    def play_log(exchange):
        end, since = next(ends, None), exchange.asked.query.get("sinceTime", "")[:-1]
        text = "".join(line for line in lines[:end] if line >= since)
        exchange.send_head(200, [])
        exchange.send_chunk((text + lines[end][:25] if end else text).encode(), last=not end)
        exchange.close_connection = True

    proxy.rule = lambda request: play_log if request.path.endswith("/log") else None
    stderr = install(make_chart(hook_pod("talker", run_ms=600))).stderr
    assert [stderr.count(f" {word}\n") for word in ("one", "same", "last")] == [1, 3, 1]
    assert any("sinceTime" in request.query for request in proxy.requests) == (width > 1)


@pytest.mark.parametrize("expires", [False, True])
def test_paged_lists(hookrun, make_chart, proxy, expires):
    def shorten_pages(request):
        if expires and "continue" in request.query:
            return answer(410)
        if "limit" in request.query:
            request.target = request.target.replace(f"limit={request.query['limit']}", "limit=1")

    for name in "abc":
        hookrun("install", name, make_chart())
    proxy.rule = shorten_pages
    assert hookrun("list", "--short", "--kubeconfig", proxy.kubeconfig).stdout.split() == ["a", "b", "c"]
    assert any("continue" in request.query for request in proxy.requests)


@pytest.mark.parametrize("ends_cleanly", [False, True])
def test_a_list_that_is_cut_among_its_items_loses_and_doubles_none(hookrun, make_chart, proxy, ends_cleanly):
    def cut_in_the_last_item(exchange):
        body = exchange.ask_server().read()
        exchange.send_head(200, [("Content-Type", "application/json")])
        exchange.send_chunk(body[:body.rindex(b'"uid"')], last=ends_cleanly)
        exchange.close_connection = True

    def is_list(request):
        del request.headers["Accept-Encoding"]
        return request.path.endswith("/secrets")

    for _ in range(3):
        hookrun("upgrade", "--install", "app", make_chart())
    proxy.rule = first(2, is_list, cut_in_the_last_item)
    history = hookrun("history", "app", "-o", "json", "--kubeconfig", proxy.kubeconfig).json()
    assert [each["revision"] for each in history] == [1, 2, 3]
    assert sum(request.path.endswith("/secrets") for request in proxy.requests) == 3


def old_server(proxy, api):
    """Lists each group's kinds separately, and has one that is down."""
    groups = api.request("GET", "/apis")
    groups["groups"].append({"name": "metrics.example.com", "versions": [{"version": "v1"}]})

    def rule(request):
        request.headers.replace_header("Accept", request.headers["Accept"].split(",")[-1])
        return {"/apis": answer(200, body=groups), "/apis/metrics.example.com/v1": answer(503)}.get(request.path)

    proxy.rule = rule


def new_server(proxy, api):
    accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
    groups = api.request("GET", "/apis", accept=accept)
    groups["items"].append({"metadata": {"name": "metrics.example.com"},
                            "versions": [{"version": "v1", "freshness": "Stale"}]})
    proxy.rule = lambda request: answer(200, body=groups) if request.path == "/apis" else None


@pytest.mark.parametrize("server", [old_server, new_server])
def test_aggregated_api_that_is_down(install, make_chart, proxy, api, server):
    server(proxy, api)
    has = "{{ range list `apps/v1/Deployment` `apps/v1/Scale` `v1` `metrics.example.com/v1` }}" \
          "{{ $.Capabilities.APIVersions.Has . }},{{ end }}"
    install(make_chart(config_map("settings", has=has)))
    assert api.get("ConfigMap", "settings")["data"] == {"has": "true,true,true,false,"}
    stderr = install(make_chart(resource("metrics.example.com/v1", "Meter", "m"), name="other"), status=1).stderr
    assert "cannot tell whether the cluster serves Meter" in stderr


def test_warnings_are_shown_once(install, make_chart, proxy):
    warning = answer(200, {"Warning": r'299 - "say \"so\"", 110 - "stale"'}, {"kind": "ConfigMap"})
    proxy.rule = lambda request: warning if writes_config_map(request) else None
    stderr = install(make_chart(config_map("a"), config_map("b"))).stderr
    assert stderr.count('say "so"') == 1 and "stale" not in stderr


def test_restart_of_the_api_server(hookrun, make_chart, own_cluster):
    api = Api(own_cluster)
    running = hookrun.start("install", make_chart(hook_pod("slow", run_ms=1000), config_map("settings")))
    uid = eventually(lambda: api.get("Pod", "slow"))["metadata"]["uid"]
    own_cluster.control("stop-api")
    own_cluster.control("start-api")
    running.wait()
    assert api.get("ConfigMap", "settings") and api.get("Pod", "slow")["metadata"]["uid"] == uid
