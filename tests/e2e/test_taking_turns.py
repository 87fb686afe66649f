"""Random lives of a release, each step by hookrun, Helm 3 or Helm 4: against the same steps by Helm alone, and,
where hookrun does better than Helm, against the manifest.

TURNS_SEEDS, such as 100-140, picks other lives than the few that always run.
"""
import base64
import os
import random

import pytest
import yaml

from support import eventually
from support.api import Api
from support.charts import annotate, config_map, deployment, hook_pod, resource, secret, service
from support.releases import records

FIRST, LAST = map(int, os.environ.get("TURNS_SEEDS", "1-3").split("-"))
STEPS = 9
EVENTS = "pre-install,pre-upgrade,post-upgrade,pre-rollback,post-delete"


def random_objects(chance, secret_keys=None):
    """The Secret has random keys too, unless they are given."""
    def data(keys=None):
        return {key: chance.choice(["1", "2", "{{ .Values.size }}"]) for key in keys or chance.sample("abcd", 2)}

    web, address = deployment("web", replicas=0), service("web")
    web["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": k, "value": v} for k, v in data().items()]
    address["spec"]["ports"] = [{"name": f"p{port}", "port": port} for port in chance.sample([80, 81, 82], 2)]
    objects = [web, address, secret("key", **data(secret_keys)), *(config_map(f"map-{n}", **data()) for n in range(3)),
               annotate(config_map("kept", **data()), {"helm.sh/resource-policy": "keep"})]
    return [annotate(item, data()) for item in objects if chance.random() < 0.7]


def random_step(chance, history, standing):
    """The arguments, and the objects of the chart if the step takes one. Helm cannot drop a key of stringData."""
    if not history or history[-1]["info"]["status"] == "uninstalled":
        return chance.choice([["install", "--replace"], ["upgrade", "--install"]]), random_objects(chance, "ab")
    kind = chance.choices(["upgrade", "fail", "rollback", "uninstall"], [5, 1, 3, 1])[0]
    if kind == "rollback":
        return ["rollback", chance.choice(history)["version"]], None
    if kind == "uninstall":
        return ["uninstall", *chance.choice([[], ["--keep-history"]])], None
    if kind == "fail":  # with the objects as they stand, since we prune after a failure where Helm does not
        return ["upgrade", "--reuse-values", "--set", "exit=1"], standing
    flags = chance.choice([["--reset-values"], ["--reuse-values"], ["--history-max", 3], ["--labels", "team=blue"]])
    return ["upgrade", *flags, "--set", f"exit=0,size={chance.randrange(9)}"], random_objects(chance, "ab")


def retakes_kept_object(history, revision):
    """On the client side, Helm would then remove every field that the manifest lacks, whoever set it."""
    target = next(record for record in history if record["version"] == revision)
    listed_then, listed_now = ("resource-policy" in record.get("manifest", "") for record in (target, history[-1]))
    return target.get("apply_method") != "ssa" and listed_then and not listed_now


def live_objects(api):
    found = {}
    for kind in ("Deployment", "Service", "Secret", "ConfigMap"):
        for item in api.list(kind, "app.kubernetes.io/managed-by=Helm"):
            metadata, spec = item["metadata"], item.get("spec", {})
            annotations = {key: value for key, value in metadata["annotations"].items()
                           if not key.endswith(("release-namespace", "/revision"))}
            owned = {entry["operation"]: entry["fieldsV1"] for entry in metadata["managedFields"]
                     if entry["manager"] == "helm"}
            found[kind, metadata["name"]] = (metadata["labels"], annotations, item.get("data"), spec.get("ports"),
                                             spec.get("template"), owned)
    return found


def history_of(api):
    return [(record["version"], record["info"]["status"], record["info"]["description"].partition("failed:")[0],
             record.get("config"), record.get("manifest"), record["labels"].get("team"),
             record.get("apply_method", "csa"), [each["last_run"]["phase"] for each in record["hooks"]])
            for record in records(api)]


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_a_mixed_life_matches_helms_own(hookrun, helm, helm3, api, make_chart, namespace, seed):
    alone = Api(api.cluster, f"{namespace}-alone")
    api.create(resource("v1", "Namespace", alone.namespace))
    eventually(lambda: alone.get("ServiceAccount", "default"))
    chance, story, objects_of = random.Random(seed), [], {}
    check = hook_pod("check", EVENTS, exit_code='{{ if .Release.IsUpgrade }}{{ .Values.exit }}{{ else }}0{{ end }}')

    for _ in range(STEPS):
        history = records(alone)
        standing = objects_of.get(history[-1]["version"]) if history else None
        (verb, *flags), objects = random_step(chance, history, standing)
        if verb == "rollback" and next(r for r in history if r["version"] == flags[0]).get("config", {}).get("exit"):
            continue  # its hook would fail, which leaves Helm pending
        if verb == "rollback" and retakes_kept_object(history, flags[0]):
            continue
        if verb == "uninstall" and history[-1].get("config", {}).get("exit"):
            continue
        chart = [] if objects is None else [make_chart(*objects, check, values={"size": 0, "exit": 0})]
        actor = chance.choices([hookrun, helm, helm3], [3, 1, 1])[0]
        story.append((actor.path, verb, flags))

        reference = (helm if actor is hookrun else actor).start(verb, "app", *chart, *flags, "-n", alone.namespace)
        result = actor(verb, "app", *chart, *flags, status=None)
        assert result.returncode == reference.wait(None).returncode, (story, result, reference.stderr)
        assert history_of(api) == history_of(alone), story
        assert live_objects(api) == live_objects(alone), story
        if verb != "uninstall" and records(alone):
            objects_of[records(alone)[-1]["version"]] = objects_of[flags[0]] if verb == "rollback" else objects
    api.delete("Namespace", alone.namespace)


def facts_of(items):
    """{(kind, name, part, key): value} for all that random_objects() varies."""
    facts = {}
    for item in items:
        spec, data = item.get("spec", {}), item.get("data", {})
        if item["kind"] == "Secret":
            data = {**{key: base64.b64decode(value).decode() for key, value in data.items()},
                    **item.get("stringData", {})}
        variables = spec["template"]["spec"]["containers"][0]["env"] if "template" in spec else []
        parts = {"itself": {"": ""}, "data": data, "env": {each["name"]: each["value"] for each in variables},
                 "ports": {port["name"]: port["port"] for port in spec.get("ports", [])},
                 "annotations": {key: value for key, value in item["metadata"]["annotations"].items() if key in "abcd"}}
        facts.update({(item["kind"], item["metadata"]["name"], part, key): value
                      for part, fields in parts.items() for key, value in fields.items()})
    return facts


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_each_success_leaves_the_manifest_and_no_more(hookrun, helm, helm3, api, make_chart, seed):
    chance, story, left_by_helm = random.Random(seed), [], set()
    check = hook_pod("check", "post-upgrade", exit_code="{{ .Values.exit }}")

    def chart():
        return make_chart(*random_objects(chance), check, values={"size": chance.randrange(9), "exit": 0})

    [helm, helm3][seed % 2]("install", "app", chart())
    for _ in range(STEPS):
        kind = chance.choices(["upgrade", "fail", "rollback"], [3, 4, 2])[0]
        actor = chance.choices([hookrun, helm, helm3], [4, 1, 1])[0]
        if kind == "rollback":  # Helm often cannot, after a failure
            actor, arguments = hookrun, ["rollback", "app", chance.choice(records(api))["version"]]
        else:
            arguments = ["upgrade", "app", chart(), "--set", f"exit={int(kind == 'fail')}"]
        if actor is hookrun:
            arguments += chance.choice([[], [], ["--server-side", "true"], ["--server-side", "false"]])
        story.append((actor.path, arguments))
        result = actor(*arguments, status=None)
        assert result.returncode == (kind == "fail"), (story, result)
        if kind == "fail":
            continue

        wanted = facts_of(filter(None, yaml.safe_load_all(records(api)[-1].get("manifest", ""))))
        live = facts_of({**item, "kind": each} for each in ("Deployment", "Service", "Secret", "ConfigMap")
                        for item in api.list(each, "app.kubernetes.io/managed-by=Helm"))
        strays = live.keys() - wanted.keys()
        if actor is hookrun:
            assert wanted.items() <= live.items(), story
            assert {fact for fact in strays if fact[1] != "kept"} <= left_by_helm, story
        left_by_helm = strays
