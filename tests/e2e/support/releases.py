"""Reads release records straight from the cluster, and spots what hooks did."""
import base64
import gzip
import json

from .api import has_condition

SHORT_LEASE = {"HOOKRUN_LEASE_DURATION": "2s"}


def records(api, name="app", kind="Secret"):
    """The decoded records of a release, oldest first."""
    def decode(item):
        stored = item["data"]["release"]
        record = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(stored) if kind == "Secret" else stored)))
        assert item["metadata"]["labels"]["status"] == record["info"]["status"]
        return {**record, "labels": item["metadata"]["labels"]}

    return sorted(map(decode, api.list(kind, f"owner=helm,name={name}")), key=lambda record: record["version"])


def statuses(api, name="app"):
    return [record["info"]["status"] for record in records(api, name)]


def config_maps(api):
    return [name for name in api.names("ConfigMap") if name != "kube-root-ca.crt"]


def has_ended(item):
    return (has_condition(item, "Complete") or has_condition(item, "Failed") or
            item.get("status", {}).get("phase") in ("Succeeded", "Failed"))


def times_created(recorder, kind, name):
    return len(recorder.changes(kind, name, "ADDED"))


def finish(api, name, phase="Succeeded"):
    """Ends a Pod that was scripted to run for ever."""
    api.patch("Pod", name, {"status": {"phase": phase}}, "status")


def is_running(api, name):
    return (api.get("Pod", name) or {}).get("status", {}).get("phase") == "Running"


def with_finalizer(item):
    item["metadata"]["finalizers"] = ["example.com/hold"]
    return item


def drop_finalizers(api, kind, name):
    api.patch(kind, name, {"metadata": {"finalizers": None}})
