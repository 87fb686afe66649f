"""Builds charts, and the objects in them, as plain dicts.

Keywords such as run_ms=500, start_ms, exit_code, waiting, log and ready_ms become the lab/* annotations that steer the
scripted node (tests/cluster/node). `command` is a shell line, which only a real node runs.
"""
import shutil

import yaml


def to_bytes(contents):
    """A dict is one YAML document and a list is several."""
    if isinstance(contents, (dict, list)):
        documents = contents if isinstance(contents, list) else [contents]
        contents = yaml.safe_dump_all(documents, width=1 << 30, sort_keys=False)
    return contents.encode() if isinstance(contents, str) else contents


def write_files(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(to_bytes(contents))
    return folder


def write_chart(folder, objects=(), files=None, values=None, **metadata):
    """Replaces `folder` with a chart named after it, with a template for each object."""
    shutil.rmtree(folder, ignore_errors=True)
    return write_files(folder, {
        "Chart.yaml": {"apiVersion": "v2", "name": folder.name, "version": "0.1.0", **metadata},
        **({} if values is None else {"values.yaml": values}),
        **{f"templates/{index:04}-{item['kind'].lower()}.yaml": item for index, item in enumerate(objects)},
        **(files or {})})


def resource(api_version, kind, name, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def annotate(item, annotations):
    if annotations:
        item["metadata"].setdefault("annotations", {}).update({key: str(value) for key, value in annotations.items()})
    return item


def scripted(item, script):
    return annotate(item, {f"lab/{key.replace('_', '-')}": value for key, value in script.items()})


def hook(item, events="pre-install", weight=None, delete=None):
    annotations = {"helm.sh/hook": events, "helm.sh/hook-weight": weight, "helm.sh/hook-delete-policy": delete}
    return annotate(item, {key: value for key, value in annotations.items() if value is not None})


def needing(item, entries):
    return annotate(item, {"hookrun/needs": entries})


def pod_template(name, restart, command=None, image="busybox:latest", spec=None, **script):
    """`spec` adds to the pod's spec."""
    container = {"name": "main", "image": image, "imagePullPolicy": "Never"}
    if command:
        container["command"] = ["sh", "-c", command]
    return scripted({"metadata": {"labels": {"app": name}}, "spec": {
        "restartPolicy": restart, "terminationGracePeriodSeconds": 1, "containers": [container], **(spec or {})}},
        script)


def pod(name, restart="Never", **options):
    template = pod_template(name, restart, **options)
    return resource("v1", "Pod", name, metadata={"name": name, **template["metadata"]}, spec=template["spec"])


def job(name, restart="Never", backoff_limit=0, ttl=None, **options):
    spec = {"backoffLimit": backoff_limit, "template": pod_template(name, restart, **options)}
    if ttl is not None:
        spec["ttlSecondsAfterFinished"] = ttl
    return resource("batch/v1", "Job", name, spec=spec)


def hook_pod(name, events="pre-install", weight=None, delete=None, **options):
    return hook(pod(name, **options), events, weight, delete)


def hook_job(name, events="pre-install", weight=None, delete=None, **options):
    return hook(job(name, **options), events, weight, delete)


def workload(kind, name, options, **spec):
    return resource("apps/v1", kind, name, spec={
        "selector": {"matchLabels": {"app": name}}, "template": pod_template(name, "Always", **options), **spec})


def deployment(name, replicas=1, **options):
    return workload("Deployment", name, options, replicas=replicas)


def stateful_set(name, replicas=1, **options):
    return workload("StatefulSet", name, options, replicas=replicas, serviceName=name)


def daemon_set(name, **options):
    return workload("DaemonSet", name, options)


def service(name, type="ClusterIP", **script):
    spec = {"type": type, "selector": {"app": name}, "ports": [{"port": 80}]}
    return scripted(resource("v1", "Service", name, spec=spec), script)


def claim(name, storage_class=None, **script):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    if storage_class:
        spec["storageClassName"] = storage_class
    return scripted(resource("v1", "PersistentVolumeClaim", name, spec=spec), script)


def config_map(name, /, **data):
    return resource("v1", "ConfigMap", name, data=data)


def secret(name, /, **data):
    return resource("v1", "Secret", name, stringData=data)


def crd(kind, group):
    """Takes any fields and has a status subresource. Put the test's namespace in `group`, since CRDs are shared."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {"name": "v1", "served": True, "storage": True, "schema": schema, "subresources": {"status": {}}}
    return resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec={
        "group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
        "versions": [version]})
