"""The order of hooks, what they hold back, and their delete policies. Order is read from the cluster's own events."""
import pytest

from support import eventually
from support.api import has_condition
from support.charts import (annotate, claim, config_map, crd, deployment, hook, hook_job, hook_pod, pod, resource,
                            secret, service)
from support.releases import (config_maps, drop_finalizers, finish, has_ended, is_running, records, statuses,
                              times_created, with_finalizer)


def test_each_hook_ends_before_the_next_starts(hookrun, make_chart, record):
    seen = record("Job", "Pod", "ConfigMap")
    hookrun("install", make_chart(
        hook_pod("late", "post-install", weight=-9), hook_pod("b", run_ms=200), hook_job("a", run_ms=200),
        hook_pod("ten", weight=10), hook_job("two", weight=2), hook_pod("z", weight=-1, run_ms=200),
        config_map("settings")))
    order = [("Pod", "z"), ("Job", "a"), ("Pod", "b"), ("Job", "two"), ("Pod", "ten"), ("ConfigMap", "settings")]
    for before, after in zip(order, order[1:]):
        assert seen.when(*before, has_ended) < seen.created(*after)
    assert seen.created("ConfigMap", "settings") < seen.created("Pod", "late")


SLOW_HOOKS = {
    "Deployment": (lambda ms: deployment("slow", start_ms=ms), lambda item: has_condition(item, "Available")),
    "PersistentVolumeClaim": (lambda ms: claim("slow", ready_ms=ms), lambda item: item["status"]["phase"] == "Bound"),
    "Service": (lambda ms: service("slow", "LoadBalancer", ready_ms=ms), lambda item: item["status"]["loadBalancer"]),
}


@pytest.mark.parametrize("kind", SLOW_HOOKS)
def test_a_slow_hook_of_any_kind_holds_back_the_next_weight_and_its_phase(hookrun, make_chart, record, kind):
    make, is_ready = SLOW_HOOKS[kind]
    seen = record(kind, "ConfigMap")
    hookrun("install", make_chart(hook(make(1500)), hook(config_map("with-it")), hook(config_map("next"), weight=1),
                                  config_map("settings")))
    ready = seen.when(kind, "slow", is_ready)
    assert seen.created("ConfigMap", "with-it") < ready < seen.created("ConfigMap", "next")
    assert ready < seen.created("ConfigMap", "settings")


def test_a_hook_that_never_gets_ready_names_both_ways_out(hookrun, api, make_chart):
    never = hook(service("slow", "LoadBalancer", ready_ms="never"))
    error = hookrun.fails("install", "a", make_chart(never, config_map("settings")), "--hook-timeout", "1s")
    assert "Service/slow" in error and "hookrun/wait" in error and "--hook-wait=jobs" in error
    assert config_maps(api) == []
    hookrun("install", "b", make_chart(never), "--hook-wait=jobs")
    hookrun("install", "c", make_chart(annotate(never, {"hookrun/wait": "false"})))


def test_a_claim_that_binds_on_first_use_holds_nothing_back(hookrun, api, make_chart, namespace):
    api.create(resource("storage.k8s.io/v1", "StorageClass", namespace, provisioner="example.com/none",
                        volumeBindingMode="WaitForFirstConsumer"))
    hookrun("install", make_chart(hook(claim("data", namespace, ready_ms="never")), config_map("settings")))
    assert api.get("PersistentVolumeClaim", "data")["status"]["phase"] == "Pending"
    assert config_maps(api) == ["settings"]
    api.delete("StorageClass", namespace)


def test_a_failed_hook_fails_the_release_and_nothing_later_runs(hookrun, api, make_chart):
    chart = make_chart(hook_job("migrate", exit_code=3, log="no such table"), hook_pod("next", weight=1),
                       config_map("settings"))
    error = hookrun.fails("install", chart).partition("Error: ")[2]
    assert "Job/migrate" in error and "3" in error and "no such table" in error
    [stored] = records(api)
    assert stored["info"]["status"] == "failed" and "no such table" not in stored["info"]["description"]
    assert {each["name"]: each["last_run"]["phase"] for each in stored["hooks"]} == {"migrate": "Failed", "next": ""}
    assert config_maps(api) == [] and not api.get("Pod", "next")


def test_no_hooks(hookrun, api, make_chart):
    hookrun("install", make_chart(hook_pod("never", exit_code=1), config_map("settings")), "--no-hooks")
    assert api.names("Pod") == [] and config_maps(api) == ["settings"]


def test_succeeded_hooks_are_deleted_in_reverse_once_all_have_run(hookrun, api, make_chart, record):
    seen = record("Pod", "ConfigMap")
    hookrun("install", make_chart(hook(config_map("a"), delete="hook-succeeded"), hook_pod("c", delete="hook-failed"),
                                  hook_pod("b", delete="hook-succeeded,hook-failed")))
    assert seen.when("Pod", "c", has_ended) < seen.deleted("Pod", "b") < seen.deleted("ConfigMap", "a")
    assert api.names("Pod") == ["c"]


@pytest.mark.parametrize("policy, left", [("hook-failed", ["b"]), ("hook-succeeded", ["b", "c"])])
def test_policies_after_a_failure(hookrun, api, make_chart, policy, left):
    hookrun.fails("install", make_chart(hook_pod("a", delete="hook-succeeded"), hook_pod("b", delete="hook-failed"),
                                        hook_pod("c", delete=policy, exit_code=1)))
    assert api.names("Pod") == left


@pytest.mark.parametrize("policy", [None, "hook-failed"])
@pytest.mark.parametrize("flag", ["--server-side=true", "--server-side=false"])
def test_a_finished_leftover_never_passes_for_the_new_hook(hookrun, make_chart, record, policy, flag):
    seen = record("Pod")
    chart = make_chart(hook_pod("migrate", "pre-install,pre-upgrade,post-upgrade,post-upgrade", delete=policy),
                       hook(config_map("settings"), "pre-install,pre-upgrade", delete=policy))
    hookrun("install", chart, flag)
    hookrun("upgrade", chart)
    assert times_created(seen, "Pod", "migrate") == 4


def test_an_old_hooks_pods_are_gone_before_its_successor_starts(hookrun, make_chart, record):
    chart = make_chart(hook_job("migrate", "pre-install,pre-upgrade"))
    hookrun("install", chart)
    seen = record("Pod", "Job")
    hookrun("upgrade", chart)
    assert seen.changes("Pod", type="DELETED")[0].version < seen.created("Job", "migrate")


def test_a_finalizer_on_the_old_hook_is_waited_out(hookrun, api, make_chart, record, proxy):
    chart = make_chart(with_finalizer(hook(config_map("held"), "pre-install,pre-upgrade")), config_map("settings"))
    hookrun("install", chart, "--kubeconfig", proxy.kubeconfig)
    assert not any(request.is_watch or request.method == "DELETE" for request in proxy.requests
                   if "configmaps" in request.path)

    old, seen = api.get("ConfigMap", "held"), record("ConfigMap")
    upgrade = hookrun.start("upgrade", chart)
    eventually(lambda: api.get("ConfigMap", "held")["metadata"].get("deletionTimestamp"))
    assert upgrade.is_running()
    drop_finalizers(api, "ConfigMap", "held")
    upgrade.wait()
    assert seen.deleted("ConfigMap", "held") < seen.created("ConfigMap", "held")
    assert api.get("ConfigMap", "held")["metadata"]["uid"] != old["metadata"]["uid"]
    drop_finalizers(api, "ConfigMap", "held")


def test_a_hook_does_not_replace_what_is_not_its_own(hookrun, api, make_chart):
    hookrun("install", "other", make_chart(config_map("shared", a="b"), name="other"))
    assert "belongs to release other" in hookrun.fails("install", make_chart(hook(config_map("shared"))))
    assert api.get("ConfigMap", "shared")["data"] == {"a": "b"}


def test_hooks_with_generate_name(hookrun, api, make_chart):
    def nameless(prefix, **options):
        item = hook_pod("x", "pre-install,pre-upgrade", **options)
        item["metadata"]["generateName"] = item["metadata"].pop("name") and prefix
        return item

    chart = make_chart(nameless("kept-"), nameless("gone-", delete="hook-succeeded"))
    hookrun("install", chart)
    hookrun("upgrade", chart)
    assert [name[:5] for name in api.names("Pod")] == ["kept-", "kept-"]


def test_a_crd_hook_serves_the_next_hook_and_is_never_deleted(hookrun, api, make_chart, namespace):
    group = f"{namespace}.example.com"
    hookrun("install", make_chart(hook(crd("Widget", group), delete="hook-succeeded"),
                                  hook(resource(f"{group}/v1", "Widget", "zed"), "pre-install,post-install")))
    assert "/post-install/" in api.get(f"Widget.{group}", "zed")["metadata"]["annotations"]["hookrun/run"]
    api.delete("CustomResourceDefinition", f"widgets.{group}")


def test_a_hook_may_be_of_a_kind_that_an_earlier_hook_installs(hookrun, api, make_chart, namespace):
    group = f"{namespace}.example.com"
    install = hookrun.start("install", make_chart(hook_pod("installer", run_ms="never"),
                                                  hook(resource(f"{group}/v1", "Widget", "zed"), weight=1)))
    eventually(lambda: is_running(api, "installer"))
    api.create(crd("Widget", group))
    eventually(lambda: any(each["name"] == group for each in api.request("GET", "/apis")["groups"]))
    finish(api, "installer")
    install.wait()
    assert api.get(f"Widget.{group}", "zed")
    api.delete("CustomResourceDefinition", f"widgets.{group}")


@pytest.mark.parametrize("ours", [True, False], ids=["by this run", "by another"])
def test_a_hooks_name_is_taken_just_before_it_is_created(hookrun, api, make_chart, proxy, record, ours):
    """The write of a run that was killed may land late. That hook has run; a stranger with its name has not."""
    def get_in_first(request):
        if request.method == "POST" and request.path.endswith("/pods") and not taken:
            taken.append(api.create(request.json() if ours else pod("work")))

    seen, taken = record("Pod"), []
    proxy.rule = get_in_first
    hookrun("install", make_chart(hook_pod("work")), "--kubeconfig", proxy.kubeconfig)
    assert (api.get("Pod", "work")["metadata"]["uid"] == taken[0]["metadata"]["uid"]) == ours
    assert len(seen.changes("Pod", "work", "ADDED")) == (1 if ours else 2) and statuses(api) == ["deployed"]


def test_parallel_hooks_overlap_up_to_the_limit_after_the_other_kinds(hookrun, api, make_chart, record):
    seen = record("Pod", "ConfigMap")
    chart = make_chart(*(hook_pod(name, run_ms="never") for name in "abc"), hook(config_map("z")),
                       hook_pod("next", weight=1))
    install = hookrun.start("install", chart, "--hook-parallelism", 2)
    eventually(lambda: is_running(api, "a") and is_running(api, "b"))
    for name in "bca":
        eventually(lambda: is_running(api, name))
        finish(api, name)
    install.wait()
    assert seen.created("ConfigMap", "z") < seen.created("Pod", "a")
    assert seen.when("Pod", "b", has_ended) < seen.created("Pod", "c")
    assert seen.when("Pod", "a", has_ended) < seen.created("Pod", "next")


def test_when_a_parallel_hook_fails_the_others_finish_and_no_more_start(hookrun, api, make_chart):
    install = hookrun.start("install", make_chart(*(hook_pod(name, run_ms="never") for name in "abc")),
                            "--hook-parallelism", 2)
    eventually(lambda: is_running(api, "a") and is_running(api, "b"))
    finish(api, "a", "Failed")
    install.wait_for("Pod/a failed")
    finish(api, "b")
    install.wait(1)
    assert [each["last_run"]["phase"] for each in records(api)[0]["hooks"]] == ["Failed", "Succeeded", ""]


def test_a_ttl_is_held_back_while_the_job_runs_and_then_takes_effect(hookrun, api, make_chart, record):
    seen = record("Job")
    hookrun("install", make_chart(hook_job("migrate", ttl=0)))
    assert "ttlSecondsAfterFinished" not in seen.changes(type="ADDED")[0].object["spec"]
    eventually(lambda: not api.get("Job", "migrate"))


def test_a_hook_that_never_started_cannot_run_later(hookrun, api, make_chart):
    hookrun.fails("install", "a", make_chart(hook_job("job", waiting="InvalidImageName")))
    hookrun.fails("install", "b", make_chart(hook_pod("pod", waiting="ImagePullBackOff")), "--fail-fast")
    assert api.get("Job", "job")["spec"]["suspend"]
    eventually(lambda: api.names("Pod") == [])


def needing(name, need, **options):
    item = hook_pod(name, **options)
    spec, container = item["spec"], item["spec"]["containers"][0]
    (container if "env" in need or "envFrom" in need else spec).update(need)
    return item


NEEDS = {
    "Secret/key": [{"volumes": [{"name": "v", "secret": {"secretName": "key"}}]},
                   {"volumes": [{"name": "v", "projected": {"sources": [{"secret": {"name": "key"}}]}}]},
                   {"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "key", "key": "a"}}}]}],
    "ConfigMap/settings": [{"envFrom": [{"configMapRef": {"name": "settings"}}]}],
    "ServiceAccount/robot": [{"serviceAccountName": "robot"}],
    "PersistentVolumeClaim/data": [{"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]}],
}
LATER = [secret("key", a="b"), config_map("settings"), resource("v1", "ServiceAccount", "robot"), claim("data")]


def test_preflight_refuses_a_hook_that_needs_what_comes_later(hookrun, api, make_chart):
    for wanted, needs in NEEDS.items():
        for need in needs:
            error = hookrun.fails("install", make_chart(needing("migrate", need), *LATER))
            assert f"needs {wanted}" in error and "--skip-preflight" in error
    heavier = hook(secret("key", a="b"), weight=1)
    assert "needs Secret/key" in hookrun.fails("install", make_chart(needing("m", NEEDS["Secret/key"][0]), heavier))
    assert statuses(api) == [] and api.names("Pod") == []


SECRET_VOLUME = NEEDS["Secret/key"][0]


@pytest.mark.parametrize("objects, flags, warns", [
    ([needing("m", {"volumes": [{"name": "v", "secret": {"secretName": "key", "optional": True}}]})], [], False),
    ([needing("m", SECRET_VOLUME, events="post-install")], [], False),
    ([needing("m", SECRET_VOLUME), hook(secret("key", a="b"), weight=-1)], [], False),
    ([needing("m", SECRET_VOLUME)], ["--skip-preflight"], False),
    ([needing("m", {"imagePullSecrets": [{"name": "key"}]})], [], True),
    ([needing("m", SECRET_VOLUME), hook_pod("maker", weight=-1)], [], True),
], ids=["optional", "post", "lighter-hook", "skipped", "pull-secret", "earlier-job"])
def test_preflight_lets_pass_what_may_work(hookrun, namespace, make_chart, objects, flags, warns):
    result = hookrun("install", make_chart(*objects, secret("key", a="b")), *flags)
    assert ("needs Secret/key" in result.stderr) == warns


def test_tests_run_filtered_and_leave_the_record_whole(hookrun, helm, api, make_chart):
    hookrun("install", make_chart(hook_pod("a", "test", log="all well", delete="hook-succeeded"),
                                  hook_pod("b", "test", exit_code=1), hook_pod("c", "test-success")))
    assert "POD LOGS: a\nall well\n" in hookrun("test", "app", "--filter", "!name=b", "--logs").stdout
    assert [each["last_run"]["phase"] for each in records(api)[0]["hooks"]] == ["Succeeded", "", "Succeeded"]

    failed = hookrun("test", "app", "--filter", "name=b", status=1)
    assert "Phase:          Failed" in failed.stdout and statuses(api) == ["deployed"]
    assert failed.stdout.partition("TEST")[2] == helm("status", "app").stdout.partition("TEST")[2]
    assert "name=NAME" in hookrun.fails("test", "app", "--filter", "b")
