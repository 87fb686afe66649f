"""The cluster is left as the chart says, and nothing is destroyed unasked."""
import pytest

from support import eventually
from support.charts import (annotate, claim, config_map, deployment, hook, hook_job, hook_pod, job, resource, secret,
                            service)
from support.releases import config_maps, drop_finalizers, finish, is_running, records, statuses, with_finalizer

METHODS = pytest.mark.parametrize("method", ["--server-side=true", "--server-side=false"])
KEEP = {"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}


def uid_of(api, kind, name):
    return api.get(kind, name)["metadata"]["uid"]


def is_there(api, kind, name):
    item = api.get(kind, name)
    return bool(item) and "deletionTimestamp" not in item["metadata"]


@METHODS
def test_a_namespace_hook_is_updated_and_deleted_only_by_its_maker(hookrun, api, make_chart, namespace, method):
    def labelled(name):
        item = hook(resource("v1", "Namespace", name), "pre-install,post-install,pre-upgrade",
                    delete="before-hook-creation,hook-succeeded")
        item["metadata"]["labels"] = {"team": "a"}
        return item

    uid = uid_of(api, "Namespace", namespace)
    hookrun("install", make_chart(labelled(namespace)), method)
    hookrun("upgrade", make_chart(labelled(namespace), labelled(f"{namespace}-new")))
    assert is_there(api, "Namespace", namespace) and uid_of(api, "Namespace", namespace) == uid
    assert api.get("Namespace", namespace)["metadata"]["labels"]["team"] == "a"
    assert not is_there(api, "Namespace", f"{namespace}-new")


def test_a_policy_given_in_the_cluster_counts_wherever_we_delete(hookrun, api, make_chart):
    def chart(*more):
        return make_chart(claim("data"), hook(config_map("replaced", a="1"), "pre-install,pre-upgrade"),
                          hook_pod("task", "pre-install,pre-upgrade"), *more)

    hookrun("install", chart())
    uid = uid_of(api, "ConfigMap", "replaced")
    for kind, name in (("PersistentVolumeClaim", "data"), ("ConfigMap", "replaced"), ("Pod", "task")):
        api.patch(kind, name, KEEP)
    assert "Pod/task: was given helm.sh/resource-policy" in hookrun.fails("upgrade", chart())
    api.delete("Pod", "task")

    created = annotate(config_map("created"), KEEP["metadata"]["annotations"])
    hookrun.fails("upgrade", chart(created, hook_pod("bad", "post-upgrade", exit_code=1)), "--cleanup-on-fail")
    assert uid_of(api, "ConfigMap", "replaced") == uid and is_there(api, "ConfigMap", "created")
    assert "[PersistentVolumeClaim] data" in hookrun("uninstall", "app", "--prune-hooks").stdout
    assert is_there(api, "PersistentVolumeClaim", "data") and is_there(api, "ConfigMap", "replaced")


def test_a_policy_given_while_hooks_run_saves_a_claim_from_its_delete_policy(hookrun, api, make_chart):
    running = hookrun.start("install", make_chart(*(hook(claim(name), delete="hook-succeeded") for name in "ab"),
                                                  hook_pod("later", weight=1, run_ms="never")))
    eventually(lambda: is_running(api, "later"))
    api.patch("PersistentVolumeClaim", "a", KEEP)
    finish(api, "later")
    running.wait()
    assert [is_there(api, "PersistentVolumeClaim", name) for name in "ab"] == [True, False]


def test_a_namespace_is_not_deleted_around_an_object_that_is_kept(hookrun, api, make_chart, namespace):
    inner = annotate(config_map("precious"), KEEP["metadata"]["annotations"])
    inner["metadata"]["namespace"] = other = f"{namespace}-data"
    hookrun("install", make_chart(resource("v1", "Namespace", other), inner))
    assert "holds an object that has" in hookrun("uninstall", "app").stderr
    assert is_there(api, "Namespace", other)
    api.delete("Namespace", other)


@METHODS
def test_what_running_pods_refer_to_is_pruned_only_after_the_wait(hookrun, api, make_chart, method):
    def chart(version, **script):
        volumes = [{"name": "a", "configMap": {"name": version}}, {"name": "b", "secret": {"secretName": version}},
                   {"name": "c", "azureFile": {"secretName": f"share-{version}", "shareName": "files"}}]
        return make_chart(config_map(version), secret(version), secret(f"share-{version}"), service(version),
                          deployment("web", spec={"volumes": volumes}, **script))

    hookrun("install", chart("v1"), "--wait", method)
    hookrun.fails("upgrade", chart("v2", waiting="InvalidImageName"), "--wait")
    assert config_maps(api) == ["v1", "v2"] and api.get("Secret", "v1") and api.names("Service") == ["v2"]
    assert api.get("Secret", "share-v1")
    hookrun("upgrade", chart("v3"), "--wait")
    assert config_maps(api) == ["v3"] and not api.get("Secret", "v1")


@METHODS
@pytest.mark.parametrize("command", ["install", "upgrade", "rollback"])
def test_an_object_that_is_being_deleted_is_created_again(hookrun, api, make_chart, method, command):
    chart = make_chart(with_finalizer(config_map("held", a="1")))
    hookrun("install", chart, method)
    uid = uid_of(api, "ConfigMap", "held")
    if command == "install":
        hookrun("uninstall", "app")
    else:
        api.delete("ConfigMap", "held")
    running = hookrun.start(command, "app", *([1] if command == "rollback" else [chart]), method)
    running.wait_for("example.com/hold")
    drop_finalizers(api, "ConfigMap", "held")
    assert "1 created" in running.wait().stderr
    assert uid_of(api, "ConfigMap", "held") != uid and is_there(api, "ConfigMap", "held")
    drop_finalizers(api, "ConfigMap", "held")


def test_a_namespace_that_is_being_deleted_is_created_again(hookrun, api, make_chart, namespace):
    api.namespace = own = f"{namespace}-own"
    api.create(with_finalizer(resource("v1", "Namespace", own)))
    api.delete("Namespace", own)
    install = "install", make_chart(config_map("settings")), "-n", own, "--create-namespace"
    assert "still being deleted" in hookrun.fails(*install, "--timeout", "1s")
    running = hookrun.start(*install)
    running.wait_for("is being deleted")
    drop_finalizers(api, "Namespace", own)
    running.wait()
    assert is_there(api, "Namespace", own) and config_maps(api) == ["settings"]
    api.delete("Namespace", own)


def test_an_object_that_never_goes_fails_the_run(hookrun, api, make_chart):
    chart = make_chart(with_finalizer(config_map("held")))
    hookrun("install", chart)
    api.delete("ConfigMap", "held")
    assert "is being deleted" in hookrun.fails("upgrade", chart, "--timeout", "1s")
    drop_finalizers(api, "ConfigMap", "held")


@pytest.mark.parametrize("installer", ["hookrun", "helm3"])
def test_what_a_failed_upgrade_wrote_is_removed_by_the_next(request, hookrun, api, make_chart, installer):
    def chart(*names, hooks=()):
        web = deployment("web", 0)
        web["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": name, "value": "1"} for name in names]
        return make_chart(web, config_map("settings", **dict.fromkeys(names, "1")), *hooks)

    request.getfixturevalue(installer)("install", "app", chart("GOOD"))
    hookrun.fails("upgrade", chart("GOOD", "BAD", hooks=[hook_pod("bad", "post-upgrade", exit_code=1)]))
    hookrun.fails("upgrade", chart("GOOD", hooks=[hook_pod("worse", "pre-upgrade", exit_code=1)]))
    hookrun("upgrade", chart("GOOD"))
    assert api.get("Deployment", "web")["spec"]["template"]["spec"]["containers"][0]["env"] == [
        {"name": "GOOD", "value": "1"}]
    assert api.get("ConfigMap", "settings")["data"] == {"GOOD": "1"}


@pytest.mark.parametrize("defaults", [{}, {"app": {"pin": "default"}}])
def test_a_null_removes_a_reused_value(hookrun, helm, api, make_chart, defaults):
    chart = make_chart(values=defaults, files={"templates/NOTES.txt": "{{ toJson .Values }}"})
    hookrun("install", chart, "--set", "app.pin=old,app.other=1,top=1")
    hookrun("upgrade", chart, "--reuse-values", "--set", "app.pin=null,top=null")
    helm("upgrade", "app", chart, "--reuse-values")
    assert [each["info"]["notes"] for each in records(api)[1:]] == ['{"app":{"other":1}}'] * 2


def test_two_templates_for_one_object_are_both_named(hookrun, api, make_chart):
    stderr = hookrun("install", make_chart(config_map("twice", a="1"), config_map("twice", a="2"), config_map("same"),
                                           config_map("same"), *(hook(config_map("early", a=a)) for a in "12"))).stderr
    assert "0005-configmap.yaml wins over app/templates/0004-configmap.yaml" in stderr
    assert "0001-configmap.yaml wins over app/templates/0000-configmap.yaml" in stderr
    assert "ConfigMap/same is rendered" not in stderr


@pytest.mark.parametrize("installer", ["hookrun", "helm", "helm3"])
def test_a_hook_becomes_an_ordinary_resource(request, hookrun, helm, api, make_chart, installer):
    request.getfixturevalue(installer)("install", "app", make_chart(hook(secret("key", a="1")), hook_job("seed")))
    uid = uid_of(api, "Secret", "key")
    chart = make_chart(secret("key", a="1"), job("seed", command="other"))
    hookrun("upgrade", chart)
    key = api.get("Secret", "key")["metadata"]
    assert key["uid"] == uid and sorted(key["annotations"]) == ["meta.helm.sh/release-name",
                                                                "meta.helm.sh/release-namespace"]
    assert "helm.sh/hook" not in api.get("Job", "seed")["metadata"]["annotations"]
    helm("upgrade", "app", chart)


def test_another_releases_hook_is_still_foreign(hookrun, api, make_chart):
    hookrun("install", "other", make_chart(hook(secret("key", a="1")), name="other"))
    assert "cannot be imported" in hookrun.fails("install", make_chart(secret("key", a="2")))


def test_a_hook_that_cannot_be_ready_yet_is_not_waited_for(hookrun, api, make_chart, namespace):
    storage = resource("storage.k8s.io/v1", "StorageClass", namespace, provisioner="example.com/none")
    early = deployment("early", spec={"serviceAccountName": "robot"})
    stderr = hookrun("install", make_chart(storage, hook(claim("data", namespace, ready_ms="never")), hook(early),
                                           resource("v1", "ServiceAccount", "robot")), "--timeout", "20s").stderr
    assert f"PersistentVolumeClaim/data is not waited for: it cannot be ready before StorageClass/{namespace}" in stderr
    assert "Deployment/early is not waited for" in stderr
    api.delete("StorageClass", namespace)


@pytest.mark.parametrize("installer", ["hookrun", "helm3"])
def test_uninstall_removes_what_a_failed_upgrade_dropped(request, hookrun, api, make_chart, installer):
    program = request.getfixturevalue(installer)
    program("install", "app", make_chart(config_map("dropped"), config_map("both")))
    program.fails("upgrade", "app", make_chart(config_map("both"), config_map("stray"),
                                               hook_pod("bad", "post-upgrade", exit_code=1)))
    program.fails("upgrade", "app", make_chart(config_map("foreign"), hook_pod("worse", "pre-upgrade", exit_code=1)))
    api.create(config_map("foreign"))
    hookrun("uninstall", "app")
    eventually(lambda: config_maps(api) == ["foreign"])
    assert statuses(api) == []
