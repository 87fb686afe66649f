"""The check before the first write: what it refuses, and above all what it lets through."""
import threading

import pytest

from support import eventually
from support.admission import HANG, deny
from support.api import allow
from support.charts import (annotate, claim, config_map, crd, deployment, hook, hook_job, hook_pod, job, needing,
                            pod, resource, secret, service, stateful_set)
from support.proxy import cut_after, first, hold
from support.releases import SHORT_LEASE, config_maps, drop_finalizers, statuses

pytestmark = pytest.mark.usefixtures("namespace")

RBAC = "rbac.authorization.k8s.io"
SIDES = pytest.mark.parametrize("side", ["--server-side=true", "--server-side=false"])
EVERY_CHANGE = "pre-upgrade,pre-rollback"


def migration(events=EVERY_CHANGE, account=None):
    return hook_pod("migrate", events, spec={"serviceAccountName": account} if account else None)


def with_spec(item, **fields):
    item["spec"].update(fields)
    return item


def reselected(item):
    item["spec"]["selector"]["matchLabels"]["tier"] = item["spec"]["template"]["metadata"]["labels"]["tier"] = "new"
    return item


def database(size="1Gi", **options):
    template = with_spec(claim("data"), resources={"requests": {"storage": size}})
    return with_spec(stateful_set("db", **options), volumeClaimTemplates=[template])


def frozen(value):
    return {**config_map("frozen", value=value), "immutable": True}


def role(*rules):
    return resource(f"{RBAC}/v1", "Role", "mender", rules=list(rules))


def binding():
    return resource(f"{RBAC}/v1", "RoleBinding", "mender", roleRef={"apiGroup": RBAC, "kind": "Role", "name": "mender"},
                    subjects=[{"kind": "ServiceAccount", "name": "mender", "namespace": "{{ .Release.Namespace }}"}])


def uid(api, kind, name):
    return api.get(kind, name)["metadata"]["uid"]


def warnings(result):
    return [line for line in result.stderr.splitlines() if "Warning" in line]


def writes(proxy):
    """The lock is taken before the check, and given back after it."""
    return [request for request in proxy.requests if request.is_write and "/leases" not in request.path]


@pytest.fixture
def refused(hookrun, proxy, api):
    """Runs a command that must fail with no hook run and nothing written. Gives the problems, one to a line."""
    def run(*words, kubeconfig=proxy.kubeconfig, **options):
        proxy.requests.clear()
        before = statuses(api), api.get("Pod", "migrate")
        error = hookrun.fails(*words, "--kubeconfig", kubeconfig, **options)
        assert "so nothing was changed" in error and proxy.requests and writes(proxy) == []
        assert (statuses(api), api.get("Pod", "migrate")) == before
        problems = [line.strip() for line in error.partition("Error: ")[2].splitlines() if line.startswith("  ")]
        assert max(map(len, problems)) < 450, problems
        return problems

    return run


@pytest.fixture
def quota(api):
    """quota({"secrets": 3}) makes one, and returns once it is in force."""
    def make(hard):
        api.create(resource("v1", "ResourceQuota", "limits", spec={"hard": {k: str(v) for k, v in hard.items()}}))
        eventually(lambda: api.get("ResourceQuota", "limits")["status"].get("used", {}).keys() == hard.keys())

    return make


@pytest.fixture
def while_hook_runs(hookrun, proxy):
    """Runs a command, and does what the Pod `migrate` would do before the command learns that it exists."""
    def run(deed, *words):
        go_on = threading.Event()
        proxy.rule = first(1, lambda request: request.is_write and request.path.endswith("/pods"), hold(go_on))
        running = hookrun.start(*words, "--kubeconfig", proxy.kubeconfig)
        eventually(lambda: any(each.path.endswith("/pods") for each in writes(proxy)) or not running.is_running())
        deed()
        go_on.set()
        return running.wait()

    return run


def assert_says(problems, *expected):
    """One problem for each tuple of words, in any order."""
    assert len(problems) == len(expected), problems
    for words in expected:
        assert any(all(word in problem for word in words) for problem in problems), (words, problems)


# Refusals

@SIDES
def test_all_problems_are_reported_at_once_and_the_history_is_not_pruned(hookrun, make_chart, refused, side):
    chart = make_chart(deployment("web"), database(), job("once"), frozen("a"), service("web"), claim("files"))
    hookrun("install", chart, side)
    hookrun("upgrade", chart)
    make_chart(reselected(deployment("web")), database("2Gi"), job("once", command="echo exceeded quota"), frozen("b"),
               with_spec(service("web"), ports=[{"port": 70000}]), with_spec(claim("files"), volumeMode="Block"),
               migration(), hook_job("after", "post-upgrade", restart="Always"))
    assert_says(refused("upgrade", chart, "--history-max", "1"),
                ("app/templates/0000-deployment.yaml: Deployment/web: spec.selector", "--recreate"),
                ("StatefulSet/db: spec.volumeClaimTemplates: field is immutable", "--recreate"),
                ("Job/once: spec.template", "--recreate"),
                ("ConfigMap/frozen: data", "--recreate"),
                ("Service/web", "spec.ports[0].port", "correct the template"),
                ("PersistentVolumeClaim/files: spec.volumeMode", "never recreated"),
                ("Job/after", "restartPolicy", "correct the template"))


def test_a_misspelt_field_is_refused_wherever_the_check_is_made(hookrun, make_chart, refused, api):
    misspelt, problem = with_spec(deployment("web"), replica=2), ("Deployment/web: .spec.replica", "correct the")
    chart = make_chart(misspelt, migration("pre-install"))
    assert_says(refused("install", chart), problem)
    assert_says(refused("install", chart, "--dry-run=server"), problem)
    assert_says(refused("install", chart, "-n", f"{api.namespace}-new", "--create-namespace"), problem)
    hookrun("template", chart, "--dry-run=server")

    hookrun("install", make_chart(deployment("web")))
    make_chart(misspelt, migration())
    problems = refused("upgrade", chart)
    assert_says(problems, problem)
    assert refused("upgrade", chart, "--dry-run=server") == problems
    planned = hookrun("plan", chart, status=1)
    assert ".spec.replica" in planned.stdout + planned.stderr

    error = hookrun.fails("upgrade", chart, "--skip-preflight")
    assert "their effects remain: Pod/migrate" in error and statuses(api) == ["deployed", "failed"]


def test_a_misspelt_field_of_a_client_side_release_is_a_warning_before_the_hook(hookrun, helm3, make_chart):
    helm3("install", "app", make_chart(deployment("web")))
    chart = make_chart(with_spec(deployment("web"), replica=2), migration())
    said = hookrun("upgrade", chart).stderr
    assert said.index("spec.replica") < said.index("Pod/migrate")


def test_a_conflict_is_refused(hookrun, make_chart, refused, api):
    hookrun("install", make_chart(config_map("settings", mode="a")))
    api.patch("ConfigMap", "settings", {"data": {"mode": "by hand"}})
    chart = make_chart(config_map("settings", mode="b"), migration())
    assert_says(refused("upgrade", chart), ("ConfigMap/settings", ".data.mode", "--force-conflicts"))
    hookrun("upgrade", chart, "--force-conflicts")


def test_missing_rights_are_refused_and_a_reader_is_only_warned(hookrun, make_chart, refused, limited_kubeconfig,
                                                                proxy):
    hookrun("install", make_chart(config_map("old"), service("same")))
    chart = make_chart(deployment("web"), service("same"), migration())
    deployer = limited_kubeconfig(allow("secrets leases pods"), allow(verbs="get list watch"), port=proxy.port)
    for dry_run in ("none", "server"):
        assert_says(refused("upgrade", chart, f"--dry-run={dry_run}", kubeconfig=deployer),
                    ("Deployment/web", "cannot", "administrator"), ("ConfigMap/old", "cannot delete"))
    reader = limited_kubeconfig(allow(verbs="get list"))
    assert_says(warnings(hookrun("upgrade", chart, "--dry-run=server", "--kubeconfig", reader)), ("not checked",))


def test_a_rollback_is_checked_and_its_dry_run_lists_the_steps(hookrun, make_chart, refused, proxy):
    hookrun("install", make_chart(frozen("a"), migration("pre-rollback,pre-delete")))
    hookrun("upgrade", make_chart(frozen("b"), config_map("extra"), hook_pod("grow", "pre-upgrade")), "--recreate")
    for dry_run in ("none", "server"):
        assert_says(refused("rollback", "app", f"--dry-run={dry_run}"), ("ConfigMap/frozen", "--recreate"))
    listed = hookrun("rollback", "app", "--dry-run", "--kubeconfig", proxy.kubeconfig)
    assert all(name in listed.stderr and name not in listed.stdout for name in ("Pod/migrate", "ConfigMap/extra"))
    listed = hookrun("uninstall", "app", "--dry-run", "--kubeconfig", proxy.kubeconfig)
    assert "ConfigMap/frozen" in listed.stderr and "ConfigMap" not in listed.stdout and writes(proxy) == []
    assert_says(warnings(hookrun("rollback", "app", "--recreate")), ("effects remain: Pod/grow",), ("is recreated",))


def test_a_denial_is_refused_though_other_objects_have_the_name(hookrun, make_chart, refused, admission):
    hookrun("install", make_chart(config_map("web", round="1")))
    admission.webhook(lambda request: deny(f"{request['name']} has no owner"), "deployments jobs", "CREATE")
    chart = make_chart(config_map("web", round="2"), deployment("web"), migration(), hook_job("tell", "post-upgrade"))
    assert_says(refused("upgrade", chart), ("Deployment/web", "web has no owner"), ("Job/tell", "tell has no owner"))


@SIDES
def test_refusals_show_no_secret_value(hookrun, make_chart, refused, admission, side):
    hookrun("install", make_chart({**secret("login", password="old-hunter2"), "immutable": True}), side)
    admission.webhook(lambda request: deny(f"weak: {request['object']['spec']['containers'][0]['command']}"), "pods")
    chart = make_chart({**secret("login", password="new-hunter2"), "immutable": True},
                       secret("pin", number=73519246), resource("v1", "Secret", "raw", data={"key": "raw hunter2!"}),
                       hook_pod("migrate", "pre-upgrade", command="login new-hunter2"))
    said = "\n".join(refused("upgrade", chart))
    assert all(name in said for name in ("Secret/login", "Secret/pin", "Secret/raw: illegal base64", "weak")), said
    assert "hunter2" not in said and "73519246" not in said


def test_unchanged_objects_cost_no_request(hookrun, make_chart, proxy):
    chart = make_chart(config_map("same", a="1"), config_map("other", a="{{ .Release.Revision }}"), deployment("web"))
    hookrun("install", chart)
    hookrun("upgrade", chart, "--kubeconfig", proxy.kubeconfig)
    assert [each.path.rpartition("/")[2] for each in proxy.requests
            if each.method != "GET" and not each.is_write and "/leases" not in each.path] == ["other"]


# Quotas

def test_quotas_are_added_up(hookrun, make_chart, refused, quota):
    hookrun("install", make_chart(config_map("settings")))
    quota({"services": 1, "requests.storage": "2Gi", "pods": 2})
    chart = make_chart(service("a"), service("b"), claim("a"), claim("b"), claim("c"), deployment("web", 3),
                       migration())
    assert_says(refused("upgrade", chart, "--wait"), ("Service/b", "services is limited to 1", "1 more"),
                ("PersistentVolumeClaim/c", "1Gi more"), ("Deployment/web", "pods is limited to 2"))
    assert_says(warnings(hookrun("upgrade", make_chart(deployment("web", 3)))), ("its pods exceed",))


def test_what_the_plan_frees_or_raises_first_is_not_refused(hookrun, make_chart, quota, api):
    def limits(services):
        return resource("v1", "ResourceQuota", "own", spec={"hard": {"services": str(services)}})

    hooks = [hook(config_map("again"), "pre-install,pre-upgrade"),
             hook(config_map("brief"), "pre-upgrade", delete="hook-succeeded")]
    hookrun("install", make_chart(limits(0), *hooks))
    eventually(lambda: api.get("ResourceQuota", "own")["status"].get("used") and len(api.names("ConfigMap")) == 2)
    quota({"configmaps": 3})
    assert warnings(hookrun("upgrade", make_chart(limits(1), service("web"), config_map("new"), *hooks),
                            "--dry-run=server")) == []


def test_a_quota_that_counts_what_is_going_refuses_nothing(hookrun, make_chart, quota, api):
    hookrun("install", make_chart(config_map("settings")))
    api.create({**service("going"), "metadata": {"name": "going", "finalizers": ["example.com/hold"]}})
    api.delete("Service", "going")
    quota({"services": 1})
    result = hookrun("upgrade", make_chart(service("a")), "--dry-run=server")
    assert_says(warnings(result), ("Service/a", "gone or going"))
    assert "1 more" in hookrun.fails("upgrade", make_chart(service("a"), service("b")), "--dry-run=server")
    drop_finalizers(api, "Service", "going")


def test_a_journal_gives_way_to_the_rollback_of_its_failure(hookrun, make_chart, quota, api):
    hookrun("install", make_chart(config_map("settings")))
    quota({"secrets": 3})
    error = hookrun.fails("upgrade", make_chart(hook_pod("bad", "pre-upgrade", exit_code=1)), "--rollback-on-failure")
    assert "has been rolled back" in error and statuses(api) == ["superseded", "failed", "deployed"]


def test_the_journal_leaves_the_last_place_to_the_release(hookrun, make_chart, quota, refused, api):
    hookrun("install", make_chart(config_map("settings")))
    quota({"secrets": 3})
    chart = make_chart(secret("login", password="hunter2"), migration())
    assert_says(warnings(hookrun("upgrade", chart)), ("are not saved", "quota"))
    assert api.get("Secret", "login") and statuses(api) == ["superseded", "deployed"]
    assert_says(refused("upgrade", chart), ("record", "secrets is limited to 3"))


@pytest.mark.parametrize("new", [[], [secret("a"), secret("b")], [hook(secret("login"), "pre-upgrade", -1)]],
                         ids=["for the record", "for Secrets", "for a hook"])
def test_earlier_journals_give_up_their_places(hookrun, make_chart, quota, api, new):
    def chart(*more):
        return make_chart(hook_pod("task", "pre-install,pre-upgrade"), *more)

    hookrun("install", "other", chart())
    hookrun("uninstall", "other", "--keep-history")
    for _ in range(2):
        hookrun("upgrade", "--install", chart())
    quota({"secrets": len(api.names("Secret")) + max(len(new) - 1, 0)})
    assert "saved hook logs of earlier revisions are deleted" in hookrun("upgrade", chart(*new)).stderr
    assert statuses(api)[-1] == "deployed" and api.names("Secret", "hookrun/release=other")


# What the plan or a hook may mend

@SIDES
def test_what_the_plan_creates_first_is_not_refused(hookrun, make_chart, limited_kubeconfig, side):
    before = [hook(item, "pre-install,pre-upgrade", -1)
              for item in (resource("v1", "ServiceAccount", "mender"), role(allow("pods", "get")), binding())]
    chart = make_chart(*before, migration("pre-install,pre-upgrade", "mender"))
    owner = limited_kubeconfig(allow(verbs="get list watch create update patch delete"))
    assert warnings(hookrun("install", chart, side, "--kubeconfig", owner)) == []
    assert warnings(hookrun("upgrade", chart, "--kubeconfig", owner)) == []


@pytest.mark.parametrize("rights", ["existing", "hooks", "a hook under an existing binding"])
def test_a_hook_may_delete_a_stateful_set(hookrun, make_chart, while_hook_runs, api, rights):
    account, able = resource("v1", "ServiceAccount", "mender"), role(allow("statefulsets", "delete", "apps"))
    able["rules"][0]["resourceNames"] = ["db"]
    standing = {"existing": [account, able, binding()], "hooks": []}.get(rights, [account, binding()])
    hooks = {"existing": [], "hooks": [account, able, binding()]}.get(rights, [able])
    hookrun("install", make_chart(database(), *standing))
    chart = make_chart(database("2Gi"), *standing, *(hook(each, "pre-upgrade", -1) for each in hooks),
                       migration(account="mender"))
    result = while_hook_runs(lambda: api.delete("StatefulSet", "db"), "upgrade", chart)
    assert_says(warnings(result), ("StatefulSet/db", "Pod/migrate runs first and has the right"))
    assert "2Gi" in str(api.get("StatefulSet", "db")["spec"])


def test_rights_to_other_things_or_that_come_too_late_mend_nothing(hookrun, make_chart, refused):
    account = resource("v1", "ServiceAccount", "mender")
    hookrun("install", make_chart(database(), account))
    other = [hook(each, "pre-upgrade", -1) for each in (role(allow("deployments")), binding())]
    for rights in (other, [role(allow()), binding()]):
        chart = make_chart(database("2Gi"), account, *rights, migration(account="mender"))
        assert_says(refused("upgrade", chart), ("StatefulSet/db", "--recreate"))


def test_what_needs_wait_for_is_not_refused(hookrun, make_chart, admission, api, namespace):
    group = f"{namespace}.example.com"
    standing = [resource("v1", "ServiceAccount", "mender"), role(allow()), binding(), crd("Pet", group)]
    hookrun("install", make_chart(database(), deployment("operator"), *standing))
    admission.webhook(lambda request: deny("cats come with the next version"), "pets")
    held = {"Job/fix": database("2Gi"), "Deployment/operator": resource(f"{group}/v1", "Pet", "cat"),
            "ServiceAccount/late": pod("p", spec={"serviceAccountName": "late"})}
    rest = [*standing, job("fix", spec={"serviceAccountName": "mender"}), deployment("operator", image="busybox:new")]
    error = hookrun.fails("upgrade", make_chart(*held.values(), *rest), "--dry-run=server")
    assert all(name in error for name in ("StatefulSet/db", "Pet/cat", "Pod/p"))
    result = hookrun("upgrade", make_chart(*map(needing, held.values(), held), *rest), "--dry-run=server")
    assert_says(warnings(result), ("StatefulSet/db", "Job/fix runs first"))
    hookrun("uninstall", "app")


def test_a_user_who_may_not_ask_for_a_hooks_rights_is_warned(hookrun, make_chart, limited_kubeconfig):
    hookrun("install", make_chart(frozen("a")))
    words = ("upgrade", "--dry-run=server", "--kubeconfig", limited_kubeconfig(allow("secrets configmaps pods")))
    assert_says(warnings(hookrun(*words, make_chart(frozen("b"), migration()))), ("may have the right",))
    assert "--recreate" in hookrun.fails(*words, make_chart(frozen("b")))


def test_a_hook_may_resize_a_claim(hookrun, make_chart, api):
    api.make_account("mender", [allow("persistentvolumeclaims", "patch")])
    hookrun("install", make_chart(claim("files")))
    larger = with_spec(claim("files"), resources={"requests": {"storage": "2Gi"}})
    result = hookrun("upgrade", make_chart(larger, migration(account="mender")), "--dry-run=server")
    assert_says(warnings(result), ("PersistentVolumeClaim/files", "has the right"))


@pytest.mark.since_kubernetes(1, 30)
def test_a_policy_is_not_held_against_a_plan_that_changes_its_parameters(hookrun, make_chart, admission, api):
    hookrun("install", make_chart(config_map("rules", allowed="no")))
    name = f"{api.namespace}-rules"
    admission.make("ValidatingAdmissionPolicy", name, spec={
        "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"},
        "validations": [{"expression": "params.data.allowed == 'yes'", "message": "no"}],
        "matchConstraints": {"namespaceSelector": admission.here, "resourceRules": [
            {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["services"], "operations": ["CREATE"]}]}})
    admission.make("ValidatingAdmissionPolicyBinding", name, spec={
        "policyName": name, "validationActions": ["Deny"],
        "paramRef": {"name": "rules", "namespace": api.namespace, "parameterNotFoundAction": "Deny"}})
    words = ("upgrade", make_chart(config_map("rules", allowed="no"), service("web")), "--dry-run=server")
    eventually(lambda: "denied request" in hookrun(*words, status=None).stderr)
    make_chart(config_map("rules", allowed="yes"), service("web"))
    assert warnings(hookrun(*words)) == []


@pytest.mark.parametrize("verdict", [HANG, deny("the database is away", 500), deny("does not support dry run")],
                         ids=["hangs", "fails", "declines"])
def test_a_webhook_that_gives_no_verdict_on_a_dry_run_is_a_warning(hookrun, make_chart, admission, api, verdict):
    hookrun("install", make_chart(config_map("settings")))
    admission.webhook(lambda request: verdict if request["dryRun"] else None, "services", timeoutSeconds=2)
    assert_says(warnings(hookrun("upgrade", make_chart(service("web")))), ("Service/web: not checked",))
    assert api.get("Service", "web")


# Recreating

@SIDES
def test_recreate(hookrun, make_chart, api, side):
    hookrun("install", make_chart(deployment("web"), job("once"), frozen("a"), service("web"), service("same")), side)
    same = uid(api, "Service", "same")
    chart = make_chart(reselected(deployment("web")), job("once", command="true"), frozen("b"),
                       with_spec(service("web"), clusterIP="None"), with_spec(service("same"), ports=[{"port": 81}]))
    assert_says(warnings(hookrun("upgrade", chart, "--recreate")), ("Deployment/web", "pods are down"),
                ("Job/once", "runs again"), ("ConfigMap/frozen", "missing"), ("Service/web", "addresses may change"))
    hookrun("drift", "app", "--exit-code")
    assert api.get("Service", "web")["spec"]["clusterIP"] == "None" and uid(api, "Service", "same") == same


def test_a_recreated_service_is_not_in_the_way_of_its_own_port(hookrun, make_chart, api):
    hookrun("install", make_chart(with_spec(service("web", "LoadBalancer"), loadBalancerClass="example.com/a")))
    ports = api.get("Service", "web")["spec"]["ports"]
    changed = with_spec(service("web", "LoadBalancer"), loadBalancerClass="example.com/b", ports=ports)
    result = hookrun("upgrade", make_chart(changed), "--recreate", "--dry-run=server")
    assert_says(warnings(result), ("Service/web", "is recreated"))


def test_a_port_that_another_has_is_refused(hookrun, make_chart, refused, api):
    other = api.create(service("other", "NodePort"))["spec"]
    hookrun("install", make_chart(service("web"), service("a", "NodePort")))
    moved = with_spec(service("web", "NodePort"), clusterIP=other["clusterIP"], ports=other["ports"])
    assert_says(refused("upgrade", make_chart(moved, migration()), "--recreate"), ("Service/web", "already allocated"))
    # Ports are picked at random only above the lowest few.
    twins = [with_spec(service(name, "NodePort"), ports=[{"port": 80, "nodePort": 30013}]) for name in "ab"]
    assert_says(refused("upgrade", make_chart(*twins, migration())), ("Service/b", "Service/a", "30013"))


def test_a_recreated_stateful_set_keeps_its_pods_and_claims(hookrun, make_chart, api):
    def chart(size):
        item = annotate(database(size), {"hookrun/recreate": "true"})
        del item["spec"]["replicas"]
        return make_chart(item)

    def kept():
        return {each["metadata"]["uid"] for kind in ("Pod", "PersistentVolumeClaim") for each in api.list(kind)}

    hookrun("install", chart("1Gi"))
    api.patch("StatefulSet", "db", {"spec": {"replicas": 2}}, "scale")
    eventually(lambda: len(kept()) == 4)
    before, old = kept(), uid(api, "StatefulSet", "db")
    assert_says(warnings(hookrun("upgrade", chart("2Gi"), "--wait")), ("its pods and claims stay",))
    assert kept() == before and uid(api, "StatefulSet", "db") != old
    assert api.get("StatefulSet", "db")["spec"]["replicas"] == 2


def test_what_holds_data_is_kept_or_is_invalid_is_never_recreated(hookrun, make_chart, refused, api):
    keep = {"helm.sh/resource-policy": "keep"}
    hookrun("install", make_chart(claim("files"), annotate(frozen("a"), keep), deployment("web")))
    chart = make_chart(with_spec(claim("files"), volumeMode="Block"), annotate(frozen("b"), keep),
                       reselected(deployment("web", -1)), migration())
    assert_says(refused("upgrade", chart, "--recreate"), ("files", "never recreated"), ("frozen", "never recreated"),
                ("Deployment/web", "spec.replicas", "correct the template"))
    before = uid(api, "Deployment", "web")
    hookrun.fails("upgrade", chart, "--recreate", "--skip-preflight")
    assert uid(api, "Deployment", "web") == before


@pytest.mark.parametrize("flags, annotations", [(["--recreate"], {}), ([], {"hookrun/recreate": "true"})])
def test_atomic_recreates_the_old_object(hookrun, make_chart, api, flags, annotations):
    hookrun("install", make_chart(frozen("a")))
    chart = make_chart(annotate(frozen("b"), annotations), hook_pod("verify", "post-upgrade", exit_code=1))
    assert "has been rolled back" in hookrun.fails("upgrade", chart, "--atomic", *flags)
    assert api.get("ConfigMap", "frozen")["data"] == {"value": "a"}


def test_a_run_that_is_killed_between_delete_and_create_resumes(hookrun, make_chart, proxy, api):
    hookrun("install", make_chart(frozen("a")))
    words = ("upgrade", make_chart(frozen("b"), migration()), "--recreate", "--kubeconfig", proxy.kubeconfig)
    proxy.rule = first(1, lambda request: request.is_write and request.path.endswith("/frozen"),
                       cut_after(lambda: running.process.kill()))
    running = hookrun.start(*words, env=SHORT_LEASE)
    running.wait(status=None)
    migrated = uid(api, "Pod", "migrate")
    assert config_maps(api) == []
    hookrun(*words, env=SHORT_LEASE)
    assert api.get("ConfigMap", "frozen")["data"] == {"value": "b"} and uid(api, "Pod", "migrate") == migrated
    assert statuses(api) == ["superseded", "deployed"]


# Data

def test_steps_that_destroy_data_are_marked_warned_of_and_refused(hookrun, make_chart, refused, api):
    group, space = f"{api.namespace}.example.com", f"{api.namespace}-data"
    hooks = [hook(claim("scratch"), "pre-install,pre-upgrade")]
    hookrun("install", make_chart(claim("files"), resource("v1", "Namespace", space), crd("Widget", group),
                                  crd("Unused", group), *hooks,
                                  annotate(claim("kept"), {"helm.sh/resource-policy": "keep"})), "--wait")
    api.create(resource(f"{group}/v1", "Widget", "w"))
    chart = make_chart(migration(), *hooks)
    lost = [("PersistentVolumeClaim/files", "1Gi"), ("PersistentVolumeClaim/scratch", "1Gi"), (f"Namespace/{space}",),
            ("1 instance of Widget",)]
    assert_says(refused("upgrade", chart, "--protect-data"), *lost)
    assert_says(refused("upgrade", chart, "--skip-preflight", env={"HOOKRUN_PROTECT_DATA": "1"}), *lost)
    assert "1 instance of Widget" in hookrun("plan", chart).stdout
    result = hookrun("upgrade", chart)
    assert_says(warnings(result), *lost)
    assert result.stderr.rindex("destroys data") < result.stderr.index("Pod/migrate")


def test_scaling_down_and_installing_again_can_destroy_data(hookrun, make_chart, refused):
    def chart(replicas, policy="Delete"):
        scaled = with_spec(database(replicas=replicas), persistentVolumeClaimRetentionPolicy={"whenScaled": policy})
        return make_chart(scaled, hook(claim("files")))

    hookrun("install", chart(3), "--protect-data")
    assert_says(refused("upgrade", chart(1), "--protect-data"), ("StatefulSet/db", "claims of 2 pods", "Retain"))
    assert_says(warnings(hookrun("upgrade", chart(2))), ("scaling down StatefulSet/db destroys data",))
    assert warnings(hookrun("upgrade", chart(1, "Retain"), "--protect-data")) == []
    hookrun("uninstall", "app")
    assert_says(refused("upgrade", chart(1), "--install", "--protect-data"), ("PersistentVolumeClaim/files", "1Gi"))


def test_a_hook_that_deletes_an_older_claim_by_its_policy_destroys_data(hookrun, make_chart, refused):
    hookrun("install", make_chart(hook(claim("cache"), "pre-install")))
    chart = make_chart(hook(claim("cache"), "pre-upgrade", delete="hook-succeeded"))
    assert_says(refused("upgrade", chart, "--protect-data"), ("PersistentVolumeClaim/cache", "destroys data"))
