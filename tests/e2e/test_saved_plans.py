"""plan --out and apply."""
import base64
import hashlib
import json
import shutil
import signal

import pytest
import yaml

from support import eventually
from support.api import Api, allow
from support.charts import config_map, crd, deployment, hook_job, hook_pod, resource, secret
from support.proxy import cut_after, first
from support.releases import SHORT_LEASE, config_maps, finish, is_running, records, statuses, times_created

KEY = {"HOOKRUN_PLAN_KEY": "correct horse"}


@pytest.fixture
def plan(hookrun, tmp_path, environment):
    """plan(chart, *flags) saves a plan, and gives its path."""
    def save(chart, *flags, name="app.plan", **options):
        hookrun("plan", "app", chart, "--out", tmp_path / name, *flags, **options)
        return tmp_path / name

    environment.update(SHORT_LEASE)
    return save


def document(path):
    return json.loads(path.read_text().split("\n", 1)[1])


def rewrite(path, edit):
    contents = document(path)
    edit(contents)
    body = json.dumps(contents)
    path.write_text(f"hookrun-plan 1 plain {len(body)} {hashlib.sha256(body.encode()).hexdigest()}\n{body}")


def generated(item):
    item["metadata"]["generateName"] = item["metadata"].pop("name") + "-"
    return item


def test_apply_runs_what_was_planned_without_the_chart(hookrun, helm, api, namespace, make_chart, tmp_path):
    group = f"{namespace}.example.com"
    chart = make_chart(config_map("settings", token="t{{ randAlphaNum 20 }}", color="{{ .Values.color }}"),
                       generated(hook_pod("seed")), resource(f"{group}/v1", "Widget", "one"), values={"color": "red"},
                       files={"crds/widget.yaml": yaml.dump(crd("Widget", group)), "templates/NOTES.txt": "Welcome"})
    path = tmp_path / "app.plan"
    path.write_text("older")
    shown = hookrun("plan", "app", chart, "--set", "color=blue", "--out", path, "--description", "reviewed",
                    "--labels", "team=shop", "--exit-code", env=KEY, status=2).stdout
    assert path.stat().st_mode & 0o777 == 0o600 and namespace not in path.read_text()
    assert records(api) == []
    shutil.rmtree(chart)

    assert "is for namespace" in hookrun.fails("apply", path, "-n", "default", env=KEY)
    assert "Welcome" in hookrun("apply", path, env={**KEY, "HELM_NAMESPACE": None}).stdout
    assert f"token: {api.get('ConfigMap', 'settings')['data']['token']}\n" in shown
    [stored] = records(api)
    assert (stored["config"], stored["chart"]["values"]) == ({"color": "blue"}, {"color": "red"})
    assert (stored["info"]["description"], stored["labels"]["team"]) == ("reviewed", "shop")
    assert stored["chart"]["templates"] and len(api.names("Pod")) == 1
    assert "Widget" in helm("get", "manifest", "app").stdout
    assert "applied already" in hookrun.fails("apply", "-", input=path.read_text(), env=KEY)
    api.delete("CustomResourceDefinition", f"widgets.{group}")


def test_a_file_that_cannot_be_trusted_is_refused(hookrun, plan, api, make_chart, tmp_path):
    chart = make_chart(config_map("settings"))
    path = plan(chart)
    whole = path.read_text()
    assert "not encrypted" in hookrun.fails("apply", path, env=KEY)
    assert "is empty" in hookrun.fails("apply", path, env={"HOOKRUN_PLAN_KEY": ""})
    for contents, said in [(whole[:-9], "truncated"), (whole.replace('"app"', '"web"'), "altered"),
                           (whole.replace("plan 1", "plan 2"), "newer hookrun"), ("kind: Pod\n", "not a plan")]:
        assert said in hookrun.fails("apply", "-", input=contents)
    rewrite(path, lambda contents: contents["options"].update({"go-faster": True}))
    assert "cannot honour its --go-faster" in hookrun.fails("apply", path)
    assert "ordinary file" in hookrun.fails("plan", chart, "--out", tmp_path)
    assert not plan(make_chart(config_map("Bad Name")), name="refused.plan", status=1).exists()
    assert records(api) == []


def test_a_plan_is_held_to_its_steps_and_real_values(hookrun, plan, api, make_chart, proxy):
    def version(password, *others):
        web = deployment("web", image=f"busybox:{len(password)}")
        del web["spec"]["replicas"]
        return make_chart(secret("login", password=password), config_map("same", a="1"), web, *others)

    hookrun("install", version("old-password", config_map("dropped", a="1")), "--server-side=false")
    path = plan(version("newer-password", hook_pod("migrate", "pre-upgrade"), config_map("added")))
    api.patch("Secret", "login", {"stringData": {"password": "set-by-hand"}})
    api.patch("ConfigMap", "same", {"data": {"a": "2"}})
    api.patch("ConfigMap", "dropped", {"data": {"a": "2"}})
    refusal = hookrun.fails("apply", path, "--kubeconfig", proxy.kubeconfig)
    assert "Secret/login (apply): its diff" in refusal and "ConfigMap/dropped (prune): its diff" in refusal
    assert "ConfigMap/same (apply): unchanged in the plan, now update" in refusal
    assert "set-by-hand" not in refusal and "Deployment" not in refusal
    assert [request for request in proxy.requests if request.is_write and "/leases" not in request.path] == []

    api.patch("Secret", "login", {"stringData": {"password": "old-password"}})
    api.patch("ConfigMap", "same", {"data": {"a": "1"}, "metadata": {"labels": {"theirs": "yes"}}})
    api.patch("ConfigMap", "dropped", {"data": {"a": "1"}})
    api.patch("Deployment", "web", {"spec": {"replicas": 0}})
    eventually(lambda: not api.get("Deployment", "web")["status"].get("replicas"))
    hookrun("apply", path)
    assert statuses(api) == ["superseded", "deployed"] and config_maps(api) == ["added", "same"]


def test_old_hooks_may_vanish_but_the_release_may_not_move(hookrun, plan, api, make_chart):
    migrate = hook_job("migrate", "pre-install,pre-upgrade")
    hookrun("install", make_chart(migrate, hook_job("retired")))
    chart = make_chart(migrate, config_map("settings"))
    path, other = plan(chart, "--prune-hooks"), plan(chart, name="other.plan")
    assert any("retired" in step["id"] for step in document(path)["assumed"]["steps"])
    for name in ("migrate", "retired"):
        api.delete("Job", name)
    eventually(lambda: api.names("Job") == [])
    hookrun("apply", path)
    assert "newer revision: 2" in hookrun.fails("apply", other)

    hookrun("uninstall", "app")
    hookrun("install", make_chart())
    assert "no longer has the revision 1" in hookrun.fails("apply", other)


def test_another_cluster_is_refused_whatever_the_rights(hookrun, plan, api, make_chart, limited_kubeconfig, proxy):
    chart, rights = make_chart(config_map("settings")), allow("secrets configmaps leases")
    users = {"kubeSystem": [], "namespace": ["--kubeconfig", limited_kubeconfig(allow())],
             "address": ["--kubeconfig", limited_kubeconfig(rights)]}
    for mark, user in users.items():
        path = plan(chart, *user)
        assert next(iter(document(path)["assumed"]["cluster"])) == mark
        rewrite(path, lambda contents: contents["assumed"]["cluster"].update({mark: "elsewhere"}))
        assert "another cluster" in hookrun.fails("apply", path, *user)

    path = plan(chart, *users["address"])
    assert "another address" in hookrun.fails("apply", path, "--kubeconfig", proxy.kubeconfig)
    assert not any(request.is_write for request in proxy.requests)
    hookrun("apply", plan(chart), *users["address"])
    hookrun("apply", plan(chart, *users["address"]), "--kubeconfig", proxy.kubeconfig)


@pytest.mark.parametrize("number, replans", [(signal.SIGKILL, False), (signal.SIGTERM, False), (signal.SIGKILL, True)])
def test_apply_resumes(hookrun, plan, api, make_chart, record, number, replans):
    hookrun("install", make_chart(config_map("settings", token="old")))
    chart = make_chart(config_map("settings", token="t{{ randAlphaNum 20 }}"), hook_pod("migrate", "pre-upgrade"),
                       hook_pod("check", "post-upgrade", run_ms=600000))
    path, rival = plan(chart, "--no-resume"), plan(chart, name="rival.plan")
    seen = record("Pod")
    running = hookrun.start("apply", path)
    eventually(lambda: is_running(api, "check"))
    running.signal(number)
    running.wait(None)
    token = api.get("ConfigMap", "settings")["data"]["token"]
    finish(api, "check")

    if number == signal.SIGTERM:
        assert "newer revision" in hookrun.fails("apply", rival)
    hookrun("apply", plan(chart) if replans else path)
    assert statuses(api)[-1] == "deployed" and token in records(api)[-1]["manifest"]
    assert times_created(seen, "Pod", "migrate") == times_created(seen, "Pod", "check") == 1


def test_apply_finishes_the_rollback_that_it_began(hookrun, plan, api, make_chart):
    hookrun("install", make_chart(config_map("settings", a="1"), hook_pod("undo", "pre-rollback", run_ms=600000)))
    path = plan(make_chart(config_map("settings", a="2"), hook_pod("check", "post-upgrade", exit_code=1)), "--atomic")
    running = hookrun.start("apply", path)
    eventually(lambda: is_running(api, "undo"))
    running.kill()
    finish(api, "undo")
    said = hookrun.fails("apply", path)
    assert "has been rolled back" in said and "make a new plan" in said
    assert statuses(api)[-1] == "deployed" and api.get("ConfigMap", "settings")["data"] == {"a": "1"}
    assert "newer revision: 3" in hookrun.fails("apply", path)


def test_apply_resumes_after_a_kill_that_left_only_crds(hookrun, plan, api, namespace, make_chart, proxy):
    group = f"{namespace}.example.com"
    path = plan(make_chart(config_map("settings"), files={"crds/widget.yaml": yaml.dump(crd("Widget", group))}))
    proxy.rule = first(1, lambda request: request.is_write and "customresourcedefinitions" in request.path,
                       cut_after(lambda: running.process.kill()))
    running = hookrun.start("apply", path, "--kubeconfig", proxy.kubeconfig)
    running.wait(-signal.SIGKILL)
    hookrun("apply", path)
    assert statuses(api) == ["deployed"]
    api.delete("CustomResourceDefinition", f"widgets.{group}")


def test_what_lookup_read_stays_masked(hookrun, plan, api, make_chart):
    api.create(secret("theirs", copied="copied-password", other="other-password"))
    copied = "{{ (lookup `v1` `Secret` .Release.Namespace `theirs`).data.copied | b64dec }}"
    path = plan(make_chart(hook_pod("tell", log=f"got {copied} and rotated-password")))
    assert not any(form in path.read_text() for form in ("other-pass", base64.b64encode(b"other-pas").decode()))
    api.patch("Secret", "theirs", {"stringData": {"copied": "rotated-password"}})
    assert "got *** and ***" in hookrun("apply", path).stderr


def test_the_file_has_the_rules_the_driver_and_the_namespace_to_create(hookrun, plan, cluster, namespace, make_chart,
                                                                       tmp_path):
    api, rules = Api(cluster, f"{namespace}-new"), tmp_path / "rules.yaml"
    rules.write_text(yaml.dump([{"apiVersion": f"{namespace}.example.com/v1", "failed": "true", "current": "false"}]))
    chart = make_chart(resource(f"{namespace}.example.com/v1", "Widget", "one"),
                       files={"crds/widget.yaml": yaml.dump(crd("Widget", f"{namespace}.example.com"))})
    path = plan(chart, "-n", f"{namespace}-new", "--create-namespace", "--wait", "--ready-rules", rules,
                env={"HELM_DRIVER": "configmap"})
    rules.unlink()
    assert "Widget/one" in hookrun.fails("apply", path)
    assert [each["info"]["status"] for each in records(api, kind="ConfigMap")] == ["failed"]
    api.delete("Namespace", f"{namespace}-new")
    api.delete("CustomResourceDefinition", f"widgets.{namespace}.example.com")
