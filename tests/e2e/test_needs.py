"""hookrun/needs: what is pulled forward, what is held back, and what is refused."""
import signal

import pytest

from support import eventually
from support.api import has_condition
from support.charts import (annotate, claim, config_map, crd, deployment, hook, hook_job, hook_pod, job, needing, pod,
                            resource, secret, service, stateful_set, write_chart)
from support.releases import SHORT_LEASE, config_maps, finish, has_ended, is_running, statuses, times_created

RBAC = "rbac.authorization.k8s.io"
MIGRATES = "pre-install,pre-upgrade,pre-rollback"


def is_ready(item):
    status = item.get("status", {})
    return status.get("observedGeneration") == item["metadata"]["generation"] and status.get("readyReplicas") == 1


def pod_of(api, name):
    """The name of a Job's pod, once that runs."""
    return next((each for each in api.names("Pod", f"app={name}") if is_running(api, each)), None)


def mounting(**sources):
    return {"volumes": [{"name": f"v{index}", kind: source} for index, (kind, source) in enumerate(sources.items())]}


def account(name):
    return [resource("v1", "ServiceAccount", name), resource(f"{RBAC}/v1", "Role", name),
            resource(f"{RBAC}/v1", "RoleBinding", name, roleRef={"kind": "Role", "name": name, "apiGroup": RBAC},
                     subjects=[{"kind": "ServiceAccount", "name": name}])]


@pytest.fixture
def shop(make_chart):
    """A database in a subchart, a migration and an application. The value `global.release` changes all three."""
    release = "{{ .Values.global.release }}"
    chart = make_chart(needing(hook_job("migrate", MIGRATES), "chart:postgres"), deployment("web", log=release),
                       config_map("settings", release=release), values={"global": {"release": "one"}},
                       dependencies=[{"name": "postgres", "version": "0.1.0", "alias": "db", "condition": "db.on"}])
    write_chart(chart / "charts/postgres", [stateful_set("db", start_ms=300, log=release), service("db")])
    return chart


def test_database_then_migration_then_application(hookrun, api, record, shop):
    for arguments in (("install", shop), ("upgrade", shop, "--set", "global.release=two"), ("rollback", "app")):
        seen = record("StatefulSet", "Job", "ConfigMap")
        hookrun(*arguments)
        assert seen.when("StatefulSet", "db", is_ready) < seen.created("Job", "migrate")
        assert seen.when("Job", "migrate", lambda item: has_condition(item, "Complete") and
                         "deletionTimestamp" not in item["metadata"]) < seen.when("ConfigMap", "settings")
    assert "helm.sh/hook" not in api.get("StatefulSet", "db")["metadata"]["annotations"]
    hookrun("drift", "app", "--exit-code")
    hookrun("uninstall", "app")
    assert api.names("StatefulSet") == []


def test_the_wait_looks_afresh_at_what_was_pulled_forward(hookrun, api, make_chart):
    chart = make_chart(needing(hook_pod("migrate", "pre-upgrade", run_ms="never"), "Pod/db"), pod("db", "Always"))
    hookrun("install", chart, "--wait")
    running = hookrun.start("upgrade", chart, "--wait")
    eventually(lambda: is_running(api, "migrate"))
    finish(api, "db", "Failed")
    finish(api, "migrate")
    assert "Pod/db" in running.wait(1).stderr.rpartition("Error")[2]


def test_a_disabled_subchart_is_met_even_if_another_has_one_of_that_name(hookrun, api, record, shop):
    write_chart(shop / "charts/login/charts/postgres", [config_map("theirs")])
    (shop / "charts/login/Chart.yaml").write_text("{apiVersion: v2, name: login, version: 0.1.0}")
    seen = record("Job", "ConfigMap")
    hookrun("install", shop, "--set", "db.on=false")
    assert api.names("StatefulSet") == [] and seen.created("Job", "migrate") < seen.created("ConfigMap", "theirs")


@pytest.mark.parametrize("tool", ["helm", "helm3"])
def test_helm_upgrades_rolls_back_and_uninstalls(hookrun, api, request, make_chart, tool):
    helm = request.getfixturevalue(tool)
    migrate = annotate(hook_pod("migrate", MIGRATES), {"hookrun/once-per": "1", "hookrun/timeout": "1m"})
    chart = make_chart(needing(migrate, "ConfigMap/db"), config_map("db", a="{{ .Values.a }}"),
                       needing(config_map("web"), "ConfigMap/db"), hook_pod("tell", "on-failure"), values={"a": "x"})
    hookrun("install", chart)
    helm("upgrade", "app", chart, "--set", "a=y")
    assert api.get("ConfigMap", "db")["data"] == {"a": "y"}
    helm("rollback", "app", 1)
    assert api.get("ConfigMap", "db")["data"] == {"a": "x"}
    hookrun("rollback", "app", 2)
    helm("uninstall", "app")
    assert config_maps(api) == statuses(api) == [] and api.names("Pod") == ["migrate"]


def test_what_a_workload_cannot_run_without_comes_with_it(hookrun, api, make_chart, record):
    spec = {"serviceAccountName": "db", **mounting(configMap={"name": "db"}, secret={"secretName": "db"},
                                                   persistentVolumeClaim={"claimName": "db"})}
    support = [config_map("db"), secret("db"), claim("db"), service("db"), *account("db")]
    others = [config_map("web"), service("web"), *account("web")]
    seen = record("Pod", *{item["kind"] for item in support})
    hookrun("install", make_chart(needing(hook_pod("migrate"), "deployment.apps/db"), deployment("db", spec=spec),
                                  *support, *others))
    created = {(change.kind, change.name): change.version for change in seen.changes(type="ADDED")}
    assert all(created[item["kind"], "db"] < created["Pod", "migrate"] for item in support)
    assert all(created[item["kind"], "web"] > created["Pod", "migrate"] for item in others)


def test_the_refusal_advises_a_line_that_works(hookrun, api, make_chart, record):
    migrate = hook_pod("migrate", spec={"serviceAccountName": "runner"})
    error = hookrun.fails("install", make_chart(migrate, *account("runner")))
    assert "`hookrun/needs: ServiceAccount/runner`" in error
    seen = record("Pod", "RoleBinding")
    hookrun("install", make_chart(needing(migrate, "ServiceAccount/runner"), *account("runner")))
    assert seen.created("RoleBinding", "runner") < seen.created("Pod", "migrate")


def test_what_is_pulled_forward_may_use_a_hook(hookrun, api, make_chart, record):
    def chart(weight):
        return make_chart(needing(hook_pod("migrate"), "Deployment/db"), hook(secret("password"), weight=weight),
                          deployment("db", spec=mounting(secret={"secretName": "password"})))

    error = hookrun.fails("install", chart(1), "--timeout", "20s")
    assert "Deployment/db" in error and "Secret/password" in error and statuses(api) == []
    seen = record("Secret", "Deployment")
    hookrun("install", chart(0))
    assert seen.created("Secret", "password") < seen.created("Deployment", "db")


def test_only_what_needs_something_is_held_and_deleting_goes_in_reverse(hookrun, api, make_chart, record):
    seen = record("ConfigMap", "Secret", "Job")
    running = hookrun.start("install", make_chart(
        job("load", run_ms="never"), needing(secret("second"), "Job/load"), job("free"),
        needing(config_map("third"), "Secret/second,\n Job/free,")))
    running.wait_for("Secret/second: held until ready: Job/load")
    eventually(lambda: pod_of(api, "load") and api.get("Job", "free"))
    assert not api.get("Secret", "second") and config_maps(api) == []
    finish(api, pod_of(api, "load"))
    running.wait()
    assert seen.when("Job", "free", has_ended) < seen.created("ConfigMap", "third")
    assert seen.created("Secret", "second") < seen.created("ConfigMap", "third")
    hookrun("uninstall", "app", "--wait")
    assert seen.deleted("ConfigMap", "third") < seen.deleted("Secret", "second") < seen.deleted("Job", "load")


@pytest.mark.parametrize("how", ["prune", "cleanup"])
def test_pruning_and_cleaning_up_go_in_reverse_too(hookrun, make_chart, record, how):
    chain = [needing(secret("a"), "ConfigMap/b"), needing(config_map("b"), "Service/c"), service("c")]
    hookrun("install", make_chart(*(chain if how == "prune" else [])))
    seen = record("Secret", "ConfigMap", "Service")
    if how == "prune":
        hookrun("upgrade", make_chart())
    else:
        hookrun.fails("upgrade", make_chart(*chain, hook_pod("check", "post-upgrade", exit_code=1)),
                      "--cleanup-on-fail")
    assert seen.deleted("Secret", "a") < seen.deleted("ConfigMap", "b") < seen.deleted("Service", "c")


def test_a_claim_with_needs_is_not_awaited_while_its_pods_stay(hookrun, api, make_chart):
    hookrun("install", "--wait", make_chart(
        config_map("storage"), needing(claim("data"), "ConfigMap/storage"),
        deployment("web", spec=mounting(persistentVolumeClaim={"claimName": "data"}))))
    hookrun("uninstall", "app", "--timeout", "40s")
    assert api.names("PersistentVolumeClaim") == []


def test_a_hook_can_need_a_claim_that_waits_for_its_first_consumer(hookrun, api, namespace, make_chart):
    storage = resource("storage.k8s.io/v1", "StorageClass", namespace, provisioner="example.com/late",
                       volumeBindingMode="WaitForFirstConsumer")
    hookrun("install", "--timeout", "20s", make_chart(
        storage, claim("data", namespace, ready_ms="never"), needing(hook_pod("fill"), "PersistentVolumeClaim/data")))
    hookrun("uninstall", "app")


def test_a_need_that_fails_keeps_its_needer_from_being_written(hookrun, api, make_chart):
    error = hookrun.fails("install", make_chart(job("load", exit_code=3), needing(config_map("after"), "Job/load")))
    assert "Job/load" in error and config_maps(api) == [] and statuses(api) == ["failed"]


def test_hooks_of_one_weight_go_by_their_needs_and_a_post_hook_waits_without_the_flag(hookrun, make_chart, record):
    seen = record("Pod", "Deployment")
    hookrun("install", "--hook-parallelism", 4, make_chart(
        needing(hook_pod("a"), "Pod/b"), hook_pod("b", "pre-delete"), hook_pod("b", run_ms=200),
        deployment("web", start_ms=300), needing(hook_pod("smoke", "post-install"), "Deployment/web, Pod/a")))
    assert seen.when("Pod", "b", has_ended) < seen.created("Pod", "a")
    assert seen.when("Deployment", "web", is_ready) < seen.created("Pod", "smoke")


def test_a_need_that_has_ended_and_been_removed_is_met(hookrun, make_chart, api):
    chart = make_chart(job("early", ttl=0), job("late", ttl=0), pod("slow", start_ms=60_000),
                       annotate(hook(config_map("brief"), delete="hook-succeeded"), {"hookrun/wait": "false"}),
                       needing(hook_pod("migrate", run_ms=60_000), "Job/early"),
                       needing(config_map("web"), "ConfigMap/brief"),
                       needing(hook_pod("tell", "post-install,test,pre-delete"), "Job/late"))
    running = hookrun.start("install", chart, "--wait")
    eventually(lambda: is_running(api, "migrate") and not api.get("Job", "early"))
    finish(api, "migrate")
    running.wait_for("Job/late created")
    eventually(lambda: not api.get("Job", "late"))
    finish(api, "slow")
    running.wait()
    hookrun("test", "app")
    hookrun("uninstall", "app")


def test_a_custom_resource_is_pulled_forward_with_its_definition(hookrun, api, namespace, make_chart):
    group = f"{namespace}.example.com"
    database = annotate(resource(f"{group}/v1", "Database", "main"), {"hookrun/ready-when": "has(status.up)"})
    running = hookrun.start("install", make_chart(crd("Database", group), database,
                                                  needing(hook_pod("migrate"), f"Database.{group}/main")))
    running.wait_for("Database/main")
    eventually(lambda: api.get(f"Database.{group}", "main"))
    assert api.names("Pod") == []
    api.patch(f"Database.{group}", "main", {"status": {"up": True}}, "status")
    running.wait()
    hookrun("uninstall", "app")


def test_an_object_outside_the_release_is_waited_for_and_never_written(hookrun, api, namespace, make_chart):
    running = hookrun.start("install", make_chart(needing(config_map("web"), f"{namespace}/secret/token"),
                                                  needing(config_map("near"), f"Namespace/{namespace}")))
    running.wait_for("does not exist")
    assert not api.get("ConfigMap", "web")
    token = api.create(secret("token"))
    running.wait()
    assert config_maps(api) == ["near", "web"]
    hookrun("uninstall", "app")
    assert api.get("Secret", "token") == token


def test_a_missing_object_is_stuck_and_the_nearest_is_offered(hookrun, namespace, make_chart):
    long = "a-name-that-is-as-long-as-those-of-real-charts-can-be-database"
    chart = make_chart(needing(hook_pod("migrate"), f"ConfigMap/{long}s"), config_map(long), config_map("other"))
    assert f"did you mean ConfigMap/{long}?" in hookrun.fails("install", chart, "--stuck-timeout", "1s")


def test_the_needers_timeout_covers_an_object_outside(hookrun, api, make_chart):
    api.create(deployment("theirs", start_ms=3_600_000))
    chart = make_chart(annotate(needing(config_map("web"), "Deployment/theirs"), {"hookrun/timeout": "1s"}))
    assert "Deployment/theirs" in hookrun.fails("install", chart, "--timeout", "1h", timeout=60)


REFUSED = [
    ([needing(config_map("a"), "Secret/b"), needing(secret("b"), "ConfigMap/a")],
     ["cycle", "ConfigMap/a (app/templates/0000-configmap.yaml)", "Secret/b (app/templates/0001-secret.yaml)"]),
    ([needing(config_map("a"), "ConfigMap/a")], ["cycle"]),
    ([needing(hook_pod("a"), "ConfigMap/b"), needing(config_map("b"), "Pod/a")], ["cycle"]),
    ([needing(hook_pod("a", weight=1), "Pod/b"), hook_pod("b", weight=2)],
     ["order of hooks", "Pod/a (app/templates/0000-pod.yaml)", "needs Pod/b (app/templates/0001-pod.yaml)"]),
    ([needing(config_map("a"), "Pod/b"), hook_pod("b", "post-install")], ["order of hooks"]),
    ([needing(hook_pod("a"), "ConfigMap/b"), needing(config_map("b"), "Secret/c"), needing(secret("c"), "Pod/d"),
      hook_pod("d", weight=1)], ["order of hooks", "Pod/a", "needs ConfigMap/b", "needs Secret/c", "needs Pod/d"]),
    ([needing(config_map("a"), "chart:db")], ["0000-configmap.yaml", "no such subchart"]),
    *[([needing(config_map("a"), entry)], ["0000-configmap.yaml", "bad entry", "KIND/NAME"])
      for entry in ("db", "Secret/", "a/b/c/d", "Secret/a Secret/b", "Secret/..", "../Secret/a", "Secret./a")],
    ([annotate(config_map("a"), {"hookrun/timeout": "30"})], ["0000-configmap.yaml", "90s or 30m"]),
]


def test_faults_are_refused_before_any_write_and_lint_finds_them(hookrun, proxy, make_chart):
    for objects, parts in REFUSED:
        chart = make_chart(*objects)
        error = hookrun.fails("install", chart, "--kubeconfig", proxy.kubeconfig)
        report = hookrun("lint", chart, status=1).stdout
        assert all(part in error and part in report for part in parts), (error, report)
    chart = make_chart(needing(config_map("a"), "Deploymnet/db"))
    assert "no such kind" in hookrun.fails("install", chart, "--kubeconfig", proxy.kubeconfig)
    assert [each for each in proxy.requests if each.is_write and "/leases" not in each.path] == []


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_that_is_stopped_while_it_holds_a_hook_goes_on(hookrun, api, environment, make_chart, record, number):
    environment.update(SHORT_LEASE)
    chart = make_chart(job("load", run_ms="never"), needing(hook_pod("migrate"), "Job/load"), config_map("web"))
    seen = record("Pod", "Job")
    running = hookrun.start("install", chart)
    eventually(lambda: pod_of(api, "load"))
    running.signal(number)
    running.wait(None)
    rerun = hookrun.start("install", chart)
    rerun.wait_for("Job/load")
    assert not api.get("Pod", "migrate")
    finish(api, pod_of(api, "load"))
    rerun.wait()
    assert times_created(seen, "Job", "load") == times_created(seen, "Pod", "migrate") == 1
    assert statuses(api)[-1] == "deployed" and config_maps(api) == ["web"]


@pytest.mark.real_node
def test_a_migration_really_connects_to_its_database(hookrun, namespace, make_chart):
    """This node has no DNS or Service addresses, so the database tells its own through a folder of the node's."""
    database = stateful_set("db", command="echo 3 tables >/tmp/index.html; echo $IP >/shared/ip; sleep 2; "
                                          "httpd -f -p 5432 -h /tmp")
    migrate = hook_job("migrate", command="wget -qO- http://`cat /shared/ip`:5432/")
    for item in (database, migrate):
        spec = item["spec"]["template"]["spec"]
        spec.update(mounting(hostPath={"path": f"/run/{namespace}", "type": "DirectoryOrCreate"}))
        spec["containers"][0]["volumeMounts"] = [{"name": "v0", "mountPath": "/shared"}]
    database["spec"]["template"]["spec"]["containers"][0].update(
        env=[{"name": "IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}],
        readinessProbe={"tcpSocket": {"port": 5432}, "periodSeconds": 1})
    chart = make_chart(needing(migrate, "chart:db"), config_map("web"))
    write_chart(chart / "charts/db", [database])
    assert "3 tables" in hookrun("install", chart, "--hook-logs=live").stderr
