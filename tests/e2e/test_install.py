"""hookrun install: what reaches the cluster, in which order, and what is refused before anything does."""
import json
import os
import tarfile

import pytest

from support.api import has_condition
from support.charts import (annotate, claim, config_map, crd, deployment, hook, hook_job, hook_pod, job, resource,
                            secret, service)
from support.proxy import answer, first
from support.releases import config_maps, records, statuses


def stored_writes(proxy):
    return [request for request in proxy.requests if request.is_write and "/leases" not in request.path]


def without_times(item):
    if isinstance(item, dict):
        return {key: without_times(value) for key, value in item.items()
                if not key.endswith(("_at", "_deployed", "edAt"))}
    return list(map(without_times, item)) if isinstance(item, list) else item


@pytest.mark.parametrize("packed", [False, True])
def test_the_record_is_the_one_that_helm_writes(hookrun, helm, api, make_chart, tmp_path, packed):
    chart = make_chart(config_map("settings", size="{{ .Values.size }}"), hook_pod("first", weight=-1),
                       hook_pod("check", "test"), values={"size": 1, "big": 10000000},
                       files={"templates/NOTES.txt": "Size <{{ .Values.size }}>\n", "README.md": "Read me"})
    if packed:
        with tarfile.open(tmp_path / "app.tgz", "w:gz", format=tarfile.GNU_FORMAT) as archive:
            archive.add(chart, "app")
        chart = tmp_path / "app.tgz"

    seen = []
    for program in (hookrun, helm):
        output = program("install", "app", chart, "--set", "size=3", "--labels", "team=blue").stdout
        seen.append((without_times(records(api)), [line for line in output.splitlines() if "DEPLOYED" not in line],
                     [helm("get", part, "app").stdout for part in ("manifest", "hooks", "notes")],
                     api.get("ConfigMap", "settings")["metadata"]["annotations"]))
        helm("upgrade", "app", chart, "--set", "size=4")
        assert api.get("ConfigMap", "settings")["data"] == {"size": "4"}
        helm("uninstall", "app")
        assert config_maps(api) == []
    assert seen[0] == seen[1]


def test_the_name_defaults_to_the_charts_and_nothing_of_ours_lingers(hookrun, api, make_chart):
    assert hookrun("install", make_chart(config_map("one"), hook_pod("first")), "-o", "json").json()["name"] == "app"
    assert api.names("Lease") == []
    hookrun("uninstall", "app")
    assert api.names("Secret") == api.names("Lease") == []


def test_kinds_go_in_helms_order_and_each_waits_for_the_one_before(hookrun, make_chart, record):
    seen = record("Secret", "ConfigMap", "Service", "Deployment")
    maps = [config_map(f"map-{index}") for index in range(30)]
    hookrun("install", make_chart(deployment("web"), service("web"), *maps, secret("key", a="b")))
    created = [change.kind for change in seen.changes(type="ADDED") if not change.name.startswith(("sh.", "kube-"))]
    assert created == ["Secret", *["ConfigMap"] * 30, "Service", "Deployment"]


def test_post_hooks_wait_for_the_resources_only_with_wait(hookrun, make_chart, record):
    seen = record("Pod", "Job", "Deployment")
    hookrun("install", "a", make_chart(deployment("a", start_ms="never"), hook_pod("after-a", "post-install")))
    hookrun("install", "b", make_chart(deployment("b", start_ms=400), job("b", run_ms="never"),
                                       hook_pod("after-b", "post-install")), "--wait")
    hookrun("install", "c", make_chart(job("c", run_ms=400), hook_pod("after-c", "post-install")),
            "--wait", "--wait-for-jobs")
    assert seen.when("Deployment", "b", lambda item: has_condition(item, "Available")) < seen.created("Pod", "after-b")
    assert seen.when("Job", "c", lambda item: has_condition(item, "Complete")) < seen.created("Pod", "after-c")


def test_a_timeout_lists_what_is_not_ready(hookrun, api, make_chart):
    exempt = annotate(claim("exempt", ready_ms="never"), {"hookrun/wait": "false"})
    chart = make_chart(deployment("web", start_ms="never"), claim("data", ready_ms="never"), exempt, config_map("fine"))
    error = hookrun.fails("install", chart, "--wait", "--timeout", "2s").partition("Error: ")[2]
    assert "Deployment/web" in error and "PersistentVolumeClaim/data" in error
    assert "fine" not in error and "exempt" not in error
    assert statuses(api) == ["failed"]


def test_crds_are_established_first_and_templates_see_them(hookrun, api, make_chart, record, namespace):
    group = f"{namespace}.example.com"
    seen = record("CustomResourceDefinition", "Pod")
    known = '{{ .Capabilities.APIVersions.Has "%s/v1/Widget" }} {{ len (lookup "%s/v1" "Widget" "x" "y") }}'
    template = f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: known}}\ndata:\n  it: {known % (group, group)}\n"
    hookrun("install", make_chart(resource(f"{group}/v1", "Widget", "one"), hook_pod("first"),
                                  files={"crds/widget.yaml": crd("Widget", group), "templates/known.yaml": template}))
    established = seen.when("CustomResourceDefinition", f"widgets.{group}",
                            lambda item: has_condition(item, "Established"))
    assert established < seen.created("Pod", "first")
    assert api.get("ConfigMap", "known")["data"] == {"it": "true 0"}
    assert api.get(f"Widget.{group}", "one")
    hookrun("uninstall", "app")
    api.delete("CustomResourceDefinition", f"widgets.{group}")


UNSOUND = {
    "template": ({"templates/bad.yaml": "a: 1\nb: {{ .Values.x.y }}"}, "app/templates/bad.yaml:2:13"),
    "yaml": ({"templates/bad.yaml": "a: [1"}, "app/templates/bad.yaml"),
    "values": ({"values.yaml": "a: 1\n\tb: 2"}, "values.yaml"),
    "kind": ({"templates/bad.yaml": resource("v1", "Nonesuch", "x")}, 'no matches for kind "Nonesuch"'),
    "version": ({"templates/bad.yaml": resource("batch/v1beta1", "CronJob", "x")}, "serves it as batch/v1"),
    "hook kind": ({"templates/bad.yaml": hook(resource("v1", "Nonesuch", "x"))}, "Nonesuch"),
    "no name": ({"templates/bad.yaml": "apiVersion: v1\nkind: ConfigMap"}, "has no metadata.name"),
    "generated": ({"templates/bad.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {generateName: a}"}, "generateName"),
    "label": ({"templates/bad.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: a, labels: {b: 1}}"}, "in quotes"),
    "rule": ({"templates/bad.yaml": annotate(config_map("x"), {"hookrun/ready-when": "a =="})}, "ready-when"),
    "empty crds": ({"crds/empty.yaml": "# nothing\n"}, "crds/empty.yaml holds no objects"),
    "size": ({"files/noise.bin": os.urandom(900_000)}, "KiB  files/noise.bin"),
}


@pytest.mark.parametrize("fault", UNSOUND)
def test_what_is_wrong_up_front_leaves_the_cluster_untouched(hookrun, make_chart, proxy, namespace, fault):
    files, message = UNSOUND[fault]
    chart = make_chart(config_map("one"), files={"crds/a.yaml": crd("Widget", f"{namespace}.example.com"), **files})
    error = hookrun.fails("install", chart, "--kubeconfig", proxy.kubeconfig, "-n", f"{namespace}-new",
                          "--create-namespace")
    assert message in error and error.count("Error: ") == 1
    assert stored_writes(proxy) == []


def test_a_missing_chart_is_named(hookrun):
    assert "./nowhere" in hookrun.fails("install", "app", "./nowhere")


def test_the_namespace_is_created_only_when_asked(hookrun, api, make_chart, namespace):
    chart, name = make_chart(config_map("one")), f"{namespace}-new"
    assert "--create-namespace" in hookrun.fails("install", chart, "-n", name)
    hookrun("install", chart, "-n", name, "--create-namespace")
    assert api.get("Namespace", name)["metadata"]["labels"]["name"] == name
    api.delete("Namespace", name)


@pytest.mark.parametrize("mode", ["client", "server"])
def test_a_dry_run_prints_what_helm_prints_and_writes_nothing(hookrun, helm, make_chart, proxy, mode):
    chart = make_chart(config_map("one"), secret("key", a="b"), hook_job("first"))
    arguments = ("install", "app", chart, f"--dry-run={mode}", "--hide-secret", "--color", "always")
    ours, theirs = ([line for line in result.stdout.splitlines() if "DEPLOYED" not in line]
                    for result in (hookrun(*arguments, "--kubeconfig", proxy.kubeconfig), helm(*arguments)))
    assert ours == theirs
    assert not any(request.is_write for request in proxy.requests)
    assert bool(proxy.requests) == (mode == "server")


def test_an_existing_object_is_adopted_only_on_request(hookrun, api, make_chart):
    api.create(config_map("theirs", kept="yes"))
    chart = make_chart(config_map("theirs", ours="yes"), config_map("other"))
    assert "--take-ownership" in hookrun.fails("install", chart)
    assert config_maps(api) == ["theirs"] and statuses(api) == []
    hookrun("install", chart, "--take-ownership")
    assert api.get("ConfigMap", "theirs")["data"] == {"kept": "yes", "ours": "yes"}
    assert "it belongs to release app" in hookrun.fails("install", "second", chart)


def test_a_name_in_use_needs_replace_and_templates_see_the_true_revision(hookrun, api, make_chart):
    chart = make_chart(config_map("one", revision="{{ .Release.Revision }}"))
    hookrun("install", chart)
    assert "still in use" in hookrun.fails("install", chart, "--replace")
    hookrun("uninstall", "app", "--keep-history")
    assert "--replace" in hookrun.fails("install", chart)
    hookrun("install", chart, "--replace")
    assert statuses(api) == ["superseded", "deployed"]
    assert api.get("ConfigMap", "one")["data"] == {"revision": "2"}


def test_history_that_cannot_be_read_does_not_count_as_none(hookrun, make_chart, proxy):
    proxy.rule = first(1, lambda request: request.path.endswith("/secrets"), answer(403))
    assert "Forbidden" in hookrun.fails("install", make_chart(config_map("one")), "--kubeconfig", proxy.kubeconfig)
    assert stored_writes(proxy) == []


def test_a_last_write_that_fails_is_an_error_and_the_rerun_finishes(hookrun, api, make_chart, proxy):
    proxy.rule = first(1, lambda request: request.method == "PUT" and "sh.helm" in request.path, answer(403))
    chart = make_chart(config_map("one"))
    assert "storing revision 1 as deployed" in hookrun.fails("install", chart, "--kubeconfig", proxy.kubeconfig)
    hookrun("install", chart)
    assert statuses(api) == ["deployed"]


def test_every_refused_object_is_named_and_later_kinds_still_go(hookrun, api, make_chart):
    error = hookrun.fails("install", make_chart(config_map("Bad_One"), config_map("Bad_Two"), service("web")))
    assert "Bad_One" in error and "Bad_Two" in error
    assert api.names("Service") == ["web"] and statuses(api) == ["failed"]


def test_undoing_a_failed_install_spares_what_it_adopted(hookrun, api, make_chart):
    api.create(config_map("adopted", kept="yes"))
    chart = make_chart(config_map("adopted"), config_map("made"), hook_pod("last", "post-install", exit_code=1))
    assert "has been uninstalled" in hookrun.fails("install", chart, "--atomic", "--take-ownership")
    assert config_maps(api) == ["adopted"] and statuses(api) == []


def test_rendered_yaml_gets_hooks_and_stays_text(hookrun, api):
    documents = [config_map("one", text="{{ not a template }}"), hook_pod("first")]
    hookrun("install", "app", "-", input="\n---\n".join(map(json.dumps, documents)))
    assert api.get("ConfigMap", "one")["data"] == {"text": "{{ not a template }}"}
    assert api.get("Pod", "first")["status"]["phase"] == "Succeeded"
    hookrun.fails("upgrade", "app", "-", input="")
    assert config_maps(api) == ["one"] and statuses(api) == ["deployed"]


def test_lookup_reads_the_cluster_as_helms_does(hookrun, helm, api, make_chart, namespace):
    api.create(config_map("found", a="b"))
    calls = ['"v1" "ConfigMap" $n "found"', '"v1" "ConfigMap" $n "absent"', '"v1" "Service" $n ""',
             '"v1" "Namespace" "" $n', '"v1" "ConfigMap" "" "found"']
    lines = "".join('# {{ omit (lookup %s) "metadata" | toJson }}\n' % call for call in calls)
    chart = make_chart(files={"templates/NOTES.txt": "{{ $n := .Release.Namespace }}" + lines})
    ours, theirs = (program("install", "app", chart, "--dry-run=server", "-o", "json").json()["info"]["notes"]
                    for program in (hookrun, helm))
    assert ours == theirs and '"a":"b"' in ours


@pytest.mark.parametrize("flags, message", [
    ("--labels owner=me", "reserved"), ("--labels plain", "key=value"), ("--hook-parallelism 0", "1 or more"),
    ("--hide-secret", "--dry-run"),
    ("--force-conflicts --force", "together"), ("--skip-crds --upgrade-crds", "together")])
def test_flags_that_make_no_sense_are_refused(hookrun, api, make_chart, flags, message):
    assert message in hookrun.fails("install", make_chart(config_map("one")), *flags.split())
    assert statuses(api) == []
