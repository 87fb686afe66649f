"""upgrade, rollback and uninstall, above all where Helm goes wrong."""
import pytest

from support import eventually
from support.api import allow
from support.charts import annotate, claim, config_map, crd, deployment, hook, hook_pod, resource, service
from support.proxy import answer, first
from support.releases import config_maps, drop_finalizers, records, statuses, with_finalizer

METHODS = pytest.mark.parametrize("method", ["--server-side=true", "--server-side=false"])


def maps(*names):
    return [config_map(name) for name in names]


def kept(name, policy="keep"):
    return annotate(config_map(name), {"helm.sh/resource-policy": policy})


@pytest.mark.parametrize("flags", [
    "", "--set c=3", "--reset-values", "--reuse-values", "--reuse-values --set nested.y=2",
    "--reset-then-reuse-values --set c=3,b=null", "--reset-values --reuse-values --set c=3"])
def test_values_are_reused_as_helm_reuses_them(hookrun, helm, api, make_chart, flags):
    shown = {"templates/NOTES.txt": "{{ toJson .Values }} {{ .Values.big }} {{ typeOf .Values.nested }}"}
    seen = []
    for name, program in (("ours", hookrun), ("theirs", helm)):
        old = make_chart(values={"a": "old", "b": "old", "nested": {}}, files=shown)
        hookrun("install", name, old, "--set", "a=1,nested.x=1,big=10000000")
        program("upgrade", name, make_chart(values={"a": "new", "b": "new", "d": "new"}, files=shown), *flags.split())
        last = records(api, name)[-1]
        seen.append((last.get("config"), last["chart"]["values"], last["info"]["notes"]))
    assert seen[0] == seen[1]


@METHODS
def test_an_upgrade_repairs_drift_and_sends_only_what_must_change(hookrun, api, make_chart, proxy, method):
    def chart(value):
        return make_chart(config_map("changed", a=value), *(config_map(f"map-{n}", a="1") for n in range(20)))

    hookrun("install", chart("1"), method)
    api.patch("ConfigMap", "map-1", {"data": {"a": None, "theirs": "stays"}})
    api.delete("ConfigMap", "map-2")
    hookrun("upgrade", chart("2"), "--kubeconfig", proxy.kubeconfig)
    assert api.get("ConfigMap", "map-1")["data"] == {"a": "1", "theirs": "stays"}
    assert api.get("ConfigMap", "map-2")["data"] == {"a": "1"}
    assert api.get("ConfigMap", "changed")["data"] == {"a": "2"}
    assert len([request for request in proxy.requests if request.is_write and "configmaps" in request.path]) == 3


def test_conflicts_and_the_force_flags(hookrun, api, make_chart):
    chart = make_chart(config_map("one", a="1"))
    hookrun("install", chart)
    api.patch("ConfigMap", "one", {"data": {"a": "theirs", "b": "theirs"}})
    assert "--force-conflicts" in hookrun.fails("upgrade", chart)
    hookrun("upgrade", chart, "--force-conflicts")
    assert api.get("ConfigMap", "one")["data"] == {"a": "1", "b": "theirs"}
    assert "--server-side=false" in hookrun.fails("upgrade", chart, "--force-replace")
    hookrun("upgrade", chart, "--force", "--server-side=false")
    assert api.get("ConfigMap", "one")["data"] == {"a": "1"}
    assert [record["apply_method"] for record in records(api)] == ["ssa", "ssa", "csa"]


def test_an_object_that_comes_twice_ends_as_its_last_copy(hookrun, api, make_chart):
    chart = make_chart(config_map("twice", a="first"), config_map("twice", a="last"))
    for _ in range(2):
        hookrun("upgrade", "--install", chart)
        assert api.get("ConfigMap", "twice")["data"] == {"a": "last"}


def test_upgrade_needs_a_release_or_install(hookrun, api, make_chart):
    assert f"in namespace {api.namespace}; add --install" in hookrun.fails("upgrade", make_chart())
    assert "Installing it now" in hookrun("upgrade", "-i", make_chart()).stdout


def test_install_follows_an_uninstall_after_ten_revisions(hookrun, api, make_chart):
    chart = make_chart(hook(config_map("installed")))
    for _ in range(10):
        hookrun("upgrade", "--install", chart, "--no-hooks")
    hookrun("uninstall", "app", "--keep-history")
    hookrun("upgrade", "--install", chart)
    assert config_maps(api) == ["installed"] and statuses(api) == ["superseded"] * 10 + ["deployed"]


def test_history_is_pruned_but_never_the_deployed_revision(hookrun, api, make_chart):
    hookrun("install", make_chart(), "--labels", "a=1,b=2")
    for _ in range(3):
        hookrun.fails("upgrade", make_chart(config_map("Bad")), "--history-max", 2, "--skip-preflight")
    assert [record["version"] for record in records(api)] == [1, 4]
    hookrun("upgrade", make_chart(), "--labels", "a=null,c=3", "--description", "Mine", env={"HELM_MAX_HISTORY": 1})
    assert [record["version"] for record in records(api)] == [1, 5]
    last = records(api)[-1]
    assert {key: last["labels"].get(key) for key in "abc"} == {"a": None, "b": "2", "c": "3"}
    assert last["info"]["description"] == "Mine"


def test_pruning_spares_hooks_kept_objects_and_other_releases_objects(hookrun, api, make_chart):
    hookrun("install", make_chart(*maps("dropped", "hooked", "moved", "marked"), kept("kept"), kept("odd", "Retain")))
    hookrun("install", "other", make_chart(config_map("moved"), name="other"), "--take-ownership")
    api.patch("ConfigMap", "marked", {"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}})
    stderr = hookrun("upgrade", make_chart(hook(config_map("hooked", now="a hook"), "pre-upgrade"))).stderr
    assert config_maps(api) == ["hooked", "kept", "marked", "moved", "odd"]
    assert api.get("ConfigMap", "hooked")["data"] == {"now": "a hook"}
    assert '"Retain"' in stderr and "belongs to release other" in stderr


def test_pruning_sees_what_a_hook_did_meanwhile(hookrun, api, make_chart):
    hookrun("install", make_chart(*maps("saved", "dropped")))
    upgrade = hookrun.start("upgrade", make_chart(hook_pod("first", "pre-upgrade", run_ms="never")))
    eventually(lambda: (api.get("Pod", "first") or {}).get("status", {}).get("phase") == "Running")
    api.patch("ConfigMap", "saved", {"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}})
    api.patch("Pod", "first", {"status": {"phase": "Succeeded"}}, "status")
    upgrade.wait()
    assert config_maps(api) == ["saved"]


def test_what_only_a_failed_upgrade_created_is_pruned_by_the_next(hookrun, api, make_chart):
    hookrun("install", make_chart(*maps("one")))
    hookrun.fails("upgrade", make_chart(*maps("one", "stray"), hook_pod("last", "post-upgrade", exit_code=1)))
    hookrun.fails("upgrade", make_chart(*maps("one", "foreign"), hook_pod("first", "pre-upgrade", exit_code=1)))
    api.create(config_map("foreign"))
    hookrun("upgrade", make_chart(*maps("one")))
    assert config_maps(api) == ["foreign", "one"]
    assert statuses(api) == ["superseded", "failed", "failed", "deployed"]


@pytest.mark.parametrize("by", ["hookrun", "helm"])
def test_what_a_failed_upgrade_adopted_is_not_pruned_by_the_next(request, hookrun, api, make_chart, by):
    hookrun("install", make_chart())
    api.create(config_map("precious"))
    if by == "helm":  # it keeps no list of what it adopted, and an object's age is in whole seconds
        created = api.clock()
        eventually(lambda: api.clock() > created)
    request.getfixturevalue(by).fails("upgrade", "app", make_chart(*maps("precious", "stray", "Bad")),
                                      "--take-ownership", *["--skip-preflight"] * (by == "hookrun"))
    assert config_maps(api) == ["precious", "stray"]
    hookrun("upgrade", make_chart())
    assert config_maps(api) == ["precious"]


def test_rolling_back_a_failed_upgrade_spares_what_it_adopted(hookrun, api, make_chart):
    hookrun("install", make_chart())
    api.create(config_map("precious"))
    hookrun.fails("upgrade", make_chart(*maps("precious", "stray", "Bad")), "--take-ownership", "--atomic",
                  "--skip-preflight")
    assert config_maps(api) == ["precious"] and statuses(api) == ["superseded", "failed", "deployed"]


def test_an_uninstalled_revision_has_no_claim_on_a_name(hookrun, api, make_chart):
    hookrun("install", make_chart(config_map("reused")))
    hookrun("uninstall", "app", "--keep-history")
    api.create(config_map("reused"))
    hookrun.fails("upgrade", "--install", make_chart(config_map("Bad")))
    hookrun("upgrade", make_chart())
    assert config_maps(api) == ["reused"]


def test_a_rollback_cleans_up_only_after_a_failed_apply(hookrun, api, make_chart):
    hookrun("install", make_chart(config_map("restored"), hook_pod("last", "post-rollback", exit_code=1)))
    hookrun("upgrade", make_chart())
    hookrun.fails("rollback", "app", "--cleanup-on-fail")
    assert config_maps(api) == ["restored"]


def test_history_that_may_not_be_pruned_leaves_nothing_pending(hookrun, api, make_chart, proxy):
    hookrun.fails("install", make_chart(config_map("Bad")))
    proxy.rule = first(9, lambda request: request.method == "DELETE" and "secrets" in request.path, answer(403))
    error = hookrun.fails("upgrade", make_chart(), "--history-max", 1, "--kubeconfig", proxy.kubeconfig)
    assert "removing old" in error and set(statuses(api)) == {"failed"}


@METHODS
def test_a_release_that_holds_its_own_namespace_deletes_it_last(hookrun, api, make_chart, namespace, method):
    own = f"{namespace}-own"
    chart = make_chart(resource("v1", "Namespace", own), hook(config_map("farewell"), "post-delete"))
    hookrun("install", chart, "-n", own, "--create-namespace", method)
    hookrun("uninstall", "app", "-n", own)
    assert api.get("Namespace", own)["status"]["phase"] == "Terminating"


@METHODS
def test_a_hook_and_a_resource_may_share_a_name_and_have_null_metadata(hookrun, helm, api, make_chart, method):
    bare = {**config_map("shared", by="resource"), "metadata": {"name": "shared", "labels": None, "annotations": None}}
    chart = make_chart(bare, hook(config_map("shared", by="hook"), "pre-install,pre-upgrade"))
    for program, command, flags in ((hookrun, "install", [method]), (hookrun, "upgrade", []), (helm, "upgrade", [])):
        program(command, "app", chart, *flags)
        live = api.get("ConfigMap", "shared")
        assert live["data"] == {"by": "resource"}
        assert live["metadata"]["annotations"]["meta.helm.sh/release-name"] == "app"
    hookrun("uninstall", "app")
    assert config_maps(api) == []


@METHODS
def test_rollback_works_after_an_upgrade_that_dropped_an_object_failed_early(hookrun, api, make_chart, method):
    hookrun("install", make_chart(config_map("one", a="1"), config_map("two", a="1")), method)
    hookrun.fails("upgrade", make_chart(config_map("one", a="2"), hook_pod("first", "pre-upgrade", exit_code=1)))
    hookrun("rollback", "app")
    assert [api.get("ConfigMap", name)["data"] for name in config_maps(api)] == [{"a": "1"}] * 2
    assert statuses(api) == ["superseded", "failed", "deployed"]
    assert records(api)[-1]["info"]["description"] == "Rollback to 1"


def test_a_client_side_rollback_leaves_what_others_set_on_a_kept_object(hookrun, api, make_chart):
    volume = annotate(claim("data"), {"helm.sh/resource-policy": "keep"})
    hookrun("install", make_chart(volume), "--server-side=false")
    bound = eventually(lambda: api.get("PersistentVolumeClaim", "data")["spec"].get("volumeName"))
    hookrun("upgrade", make_chart())
    hookrun("rollback", "app", 1)
    assert api.get("PersistentVolumeClaim", "data")["spec"]["volumeName"] == bound


def test_a_failed_upgrade_is_cleaned_up_and_rolled_back(hookrun, api, make_chart):
    hookrun("install", make_chart(config_map("one", a="1"), hook_pod("back", "post-rollback")))
    bad = make_chart(config_map("one", a="2"), config_map("new"), hook_pod("last", "post-upgrade", exit_code=1))
    assert "has been rolled back" in hookrun.fails("upgrade", bad, "--rollback-on-failure")
    assert config_maps(api) == ["one"] and api.get("ConfigMap", "one")["data"] == {"a": "1"}
    assert statuses(api) == ["superseded", "failed", "deployed"] and api.get("Pod", "back")

    hookrun.fails("upgrade", bad, "--cleanup-on-fail")
    assert config_maps(api) == ["one"] and api.get("ConfigMap", "one")["data"] == {"a": "2"}


def test_rolling_back_needs_a_revision_that_succeeded(hookrun, api, make_chart):
    hookrun.fails("install", make_chart(config_map("Bad")))
    assert "no earlier revision that succeeded" in hookrun.fails("upgrade", make_chart(config_map("Bad")), "--atomic",
                                                                 "--skip-preflight")
    assert "no revision 7" in hookrun.fails("rollback", "app", 7)
    assert "not a revision number" in hookrun.fails("rollback", "app", "last")
    assert "not found" in hookrun.fails("rollback", "other")
    assert statuses(api) == ["failed", "failed"]


@pytest.mark.parametrize("fault", ["hook", "apply"])
def test_a_failed_rollback_is_failed_and_leaves_the_deployed_revision(hookrun, api, make_chart, proxy, fault):
    hookrun("install", make_chart(config_map("one"), hook_pod("back", "pre-rollback", exit_code=int(fault == "hook"))))
    hookrun("upgrade", make_chart())
    proxy.rule = first(9, lambda request: request.is_write and "configmaps" in request.path, answer(403))
    hookrun.fails("rollback", "app", "--kubeconfig", proxy.kubeconfig)
    assert statuses(api) == ["superseded", "deployed", "failed"]


def test_a_failed_pre_delete_hook_leaves_the_release_deployed(hookrun, api, make_chart):
    hookrun("install", make_chart(config_map("one"), hook_pod("first", "pre-delete", exit_code=1)))
    assert "Pod/first" in hookrun.fails("uninstall", "app")
    assert statuses(api) == ["deployed"] and config_maps(api) == ["one"]
    hookrun("uninstall", "app", "--no-hooks")
    assert statuses(api) == config_maps(api) == []


def test_uninstall_runs_its_hooks_around_the_deletion_and_reports_what_it_keeps(hookrun, api, make_chart, record):
    in_list = {"apiVersion": "v1", "kind": "List", "metadata": {}, "items": [kept("listed")]}
    hookrun("install", make_chart(*maps("one", "moved"), kept("kept"), kept("odd", "Retain"), in_list, service("web"),
                                  hook_pod("first", "pre-delete"), hook_pod("last", "post-delete", exit_code=1)))
    hookrun("install", "other", make_chart(config_map("moved"), name="other"), "--take-ownership")
    seen = record("Pod", "ConfigMap", "Service")
    assert "[ConfigMap] odd" in hookrun("uninstall", "app", "--dry-run").stdout
    assert "Pod/last" in hookrun.fails("uninstall", "app")
    assert (seen.created("Pod", "first") < seen.deleted("Service", "web") < seen.deleted("ConfigMap", "one") <
            seen.created("Pod", "last"))
    assert config_maps(api) == ["kept", "listed", "moved", "odd"] and statuses(api) == []


def test_uninstall_prints_what_helm_prints(hookrun, helm, api, make_chart):
    outputs = []
    for program in (hookrun, helm):
        hookrun("install", make_chart(kept("kept"), config_map("one")))
        outputs.append([program("uninstall", "app", "--keep-history").stdout, records(api)[0]["info"]["description"],
                        program("uninstall", "app", "--keep-history", status=1).stdout,
                        program("uninstall", "app", "absent", "--ignore-not-found").stdout, statuses(api)])
    assert outputs[0] == outputs[1]


def test_ignore_not_found_does_not_swallow_a_refusal(hookrun, limited_kubeconfig):
    assert "forbidden" in hookrun.fails("uninstall", "app", "--ignore-not-found",
                                        "--kubeconfig", limited_kubeconfig(allow("pods", "get")))


def test_uninstall_waits_for_every_object_when_asked(hookrun, api, make_chart):
    hookrun("install", make_chart(with_finalizer(config_map("held"))))
    uninstall = hookrun.start("uninstall", "app", "--wait")
    uninstall.wait_for("example.com/hold")
    assert statuses(api) == ["uninstalling"]
    drop_finalizers(api, "ConfigMap", "held")
    uninstall.wait()
    assert statuses(api) == []


def test_a_crd_and_its_instance_come_in_one_chart_and_go_in_reverse(hookrun, api, make_chart, record, namespace):
    group = f"{namespace}.example.com"
    # Helm's order would put a kind called Secret before its CRD.
    hookrun("install", make_chart(with_finalizer(resource(f"{group}/v1", "Widget", "one")), crd("Widget", group),
                                  resource(f"{group}/v1", "Secret", "two"), crd("Secret", group),
                                  deployment("operator")))
    assert api.get(f"Secret.{group}", "two")
    seen = record(f"Widget.{group}", "Deployment")
    assert "left in place" in hookrun.fails("uninstall", "app", "--timeout", "1s")
    assert api.get("Deployment", "operator") and statuses(api) == ["uninstalling"]

    uninstall = hookrun.start("uninstall", "app")
    uninstall.wait_for("example.com/hold")
    drop_finalizers(api, f"Widget.{group}", "one")
    uninstall.wait()
    gone = {change.name: change.version for change in seen.received if change.type == "DELETED"}
    assert gone["one"] < gone["operator"]


def test_crds_are_upgraded_only_on_request(hookrun, api, make_chart, namespace):
    definition = crd("Widget", f"{namespace}.example.com")
    name = definition["metadata"]["name"]
    hookrun("install", make_chart(files={"crds/a.yaml": definition}), "--server-side=false")
    assert "--upgrade-crds" not in hookrun("upgrade", make_chart(files={"crds/a.yaml": definition})).stderr

    del definition["spec"]["versions"][0]["subresources"]
    chart = make_chart(files={"crds/a.yaml": definition})
    assert name in hookrun("upgrade", chart).stderr
    assert "subresources" in api.get("CustomResourceDefinition", name)["spec"]["versions"][0]
    hookrun("upgrade", chart, "--upgrade-crds")
    assert "subresources" not in api.get("CustomResourceDefinition", name)["spec"]["versions"][0]
    api.delete("CustomResourceDefinition", name)


def test_an_adopted_custom_resource_is_patched_on_the_client_side(hookrun, api, make_chart, namespace):
    group = f"{namespace}.example.com"
    hookrun("install", make_chart(files={"crds/a.yaml": crd("Widget", group)}), "--server-side=false")
    api.create(resource(f"{group}/v1", "Widget", "one", spec={"size": 1}))
    hookrun("upgrade", make_chart(resource(f"{group}/v1", "Widget", "one", spec={"size": 2})), "--take-ownership")
    assert api.get(f"Widget.{group}", "one")["spec"] == {"size": 2}

    # A kind that is no longer served does not hold the release hostage.
    api.delete("CustomResourceDefinition", f"widgets.{group}")
    eventually(lambda: not api.get("CustomResourceDefinition", f"widgets.{group}"))
    hookrun("upgrade", make_chart())


def test_config_map_storage_takes_turns_with_helm(hookrun, helm, api, make_chart):
    chart, driver = make_chart(service("web"), hook_pod("first", "pre-upgrade")), {"HELM_DRIVER": "configmap"}
    for program in (hookrun, helm, hookrun):
        program("upgrade", "--install", "app", chart, env=driver)
    assert [record["version"] for record in records(api, kind="ConfigMap")] == [1, 2, 3] and statuses(api) == []
    assert "not supported" in hookrun.fails("upgrade", chart, env={"HELM_DRIVER": "sql"})


def test_a_corrupt_record_is_named(hookrun, api, make_chart):
    hookrun("install", make_chart())
    api.patch("Secret", "sh.helm.release.v1.app.v1", {"stringData": {"release": "H4sIAAAA"}})
    for command in (("upgrade", make_chart()), ("install", make_chart()), ("uninstall", "app"), ("rollback", "app")):
        assert "sh.helm.release.v1.app.v1 is corrupt" in hookrun.fails(*command)


@pytest.mark.parametrize("rules, warning", [
    ([allow()], None),
    ([allow(verbs="get list create update patch delete")], None),
    ([allow("secrets configmaps pods pods/log deployments", groups=" apps")], "without a lock"),
], ids=["all", "no-watch", "no-leases"])
def test_rights_in_one_namespace_are_enough(hookrun, api, make_chart, limited_kubeconfig, rules, warning):
    events = "pre-install,post-upgrade,pre-rollback,pre-delete,test"
    chart = make_chart(deployment("web"), config_map("one"), hook_pod("each", events))
    env = {"KUBECONFIG": limited_kubeconfig(*rules)}
    for command in (("install", chart, "--wait", "--create-namespace"), ("upgrade", chart, "--wait"), ("test", "app"),
                    ("rollback", "app", "--wait"), ("uninstall", "app", "--wait")):
        stderr = hookrun(*command, env=env).stderr
        assert stderr.count("without a lock") == (1 if warning else 0)
    assert statuses(api) == config_maps(api) == api.names("Lease") == []


def test_without_secrets_the_journal_costs_one_warning(hookrun, api, make_chart, limited_kubeconfig):
    env = {"KUBECONFIG": limited_kubeconfig(allow("configmaps pods pods/log leases")), "HELM_DRIVER": "configmap"}
    chart = make_chart(hook_pod("first"), hook_pod("last", "post-install"))
    assert hookrun("install", chart, env=env).stderr.count("are not saved") == 1
