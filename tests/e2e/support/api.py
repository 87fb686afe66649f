"""A small, fast client of the Kubernetes API, and a recorder of what happens in a namespace."""
import calendar
import json
import socket
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPException
from urllib.parse import quote, urlencode

from . import eventually

DISCOVERY = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"


class ApiError(Exception):
    def __init__(self, status, text):
        super().__init__(f"{status}: {text}")
        self.status = status


class Api:
    """Acts as the admin, in one namespace. A kind is "Job", or "Widget.example.com" where groups share a name."""

    def __init__(self, cluster, namespace="default"):
        self.cluster, self.namespace = cluster, namespace

    def request(self, method, path, body=None, content_type="application/json", accept="application/json"):
        with closing(self.cluster.connect()) as connection:
            connection.request(method, path, None if body is None else json.dumps(body),
                               {"Content-Type": content_type, "Accept": accept})
            response = connection.getresponse()
            text = response.read().decode()
        if response.status >= 300:
            raise ApiError(response.status, text)
        return json.loads(text)

    def served_types(self, root):
        """Yields the group, version, kind, plural and whether it is namespaced. Before 1.30 each group is asked."""
        listing = self.request("GET", root, accept=f"{DISCOVERY},application/json")
        for group in listing.get("items", []):
            for version in group["versions"]:
                for each in version.get("resources", []):
                    yield (group["metadata"].get("name", ""), version["version"],
                           each.get("responseKind", {}).get("kind"), each["resource"], each["scope"] == "Namespaced")
        versions = [("", version) for version in listing.get("versions", [])]
        versions += [(group["name"], each["version"]) for group in listing.get("groups", [])
                     for each in group["versions"]]
        for group, version in versions:
            with suppress(ApiError):  # another test's CRD may be going
                for each in self.request("GET", "/".join(filter(None, (root, group, version))))["resources"]:
                    if "/" not in each["name"]:
                        yield group, version, each["kind"], each["name"], each["namespaced"]

    def discover(self):
        for root in ("/api", "/apis"):
            for group, version, kind, plural, namespaced in self.served_types(root):
                entry = ("/".join(filter(None, (root, group, version))), plural, namespaced)
                self.cluster.kinds.setdefault(kind, entry)
                self.cluster.kinds.setdefault(f"{kind}.{group}", entry)
        return self.cluster.kinds

    def path(self, kind, name=None, subresource=None):
        prefix, plural, namespaced = self.cluster.kinds.get(kind) or eventually(lambda: self.discover().get(kind), 10)
        scope = f"namespaces/{self.namespace}" if namespaced else None
        return "/".join(filter(None, (prefix, scope, plural, name and quote(name), subresource)))

    def get(self, kind, name):
        """None if there is no such object."""
        try:
            return self.request("GET", self.path(kind, name))
        except ApiError as error:
            if error.status != 404:
                raise

    def list(self, kind, labels=""):
        return self.request("GET", f"{self.path(kind)}?{urlencode({'labelSelector': labels})}")["items"]

    def names(self, kind, labels=""):
        return sorted(item["metadata"]["name"] for item in self.list(kind, labels))

    def create(self, item):
        return self.request("POST", self.path(f"{item['kind']}.{item['apiVersion'].rpartition('/')[0]}"), item)

    def patch(self, kind, name, changes, subresource=None):
        """A JSON merge patch."""
        return self.request("PATCH", self.path(kind, name, subresource), changes, "application/merge-patch+json")

    def delete(self, kind, name):
        return self.request("DELETE", self.path(kind, name), {"propagationPolicy": "Background"})

    def clock(self):
        """The server's time, in whole seconds since 1970."""
        probe = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "clock"}}
        born = self.request("POST", self.path("ConfigMap") + "?dryRun=All", probe)["metadata"]["creationTimestamp"]
        return calendar.timegm(time.strptime(born, "%Y-%m-%dT%H:%M:%SZ"))

    def make_account(self, name, rules, cluster_rules=()):
        """Makes a service account with these RBAC rules here, and those everywhere. Returns its token."""
        self.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}})
        for kind, its_rules in (("Role", rules), ("ClusterRole", cluster_rules)):
            if its_rules:
                self.grant(name, kind, its_rules)
        return self.request("POST", self.path("ServiceAccount", name, "token"), {"spec": {}})["status"]["token"]

    def grant(self, account, kind, rules):
        role = f"{self.namespace}-{account}"
        common = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": role}}
        self.create({**common, "kind": kind, "rules": rules})
        self.create({**common, "kind": f"{kind}Binding", "roleRef": {"kind": kind, "name": role},
                     "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": self.namespace}]})

        # The authorizer learns of a binding a moment after it is stored.
        attributes = {"namespace": self.namespace, "verb": rules[0]["verbs"][0], "group": rules[0]["apiGroups"][0],
                      "resource": rules[0]["resources"][0], "name": rules[0].get("resourceNames", [""])[0]}
        review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": {
            "user": f"system:serviceaccount:{self.namespace}:{account}", "resourceAttributes": attributes}}
        eventually(lambda: self.create(review)["status"]["allowed"])


def allow(resources="*", verbs="*", groups="*"):
    """An RBAC rule, from words separated by spaces."""
    return {"apiGroups": groups.split(" "), "resources": resources.split(), "verbs": verbs.split()}


def has_condition(item, condition, status="True"):
    return any(each["type"] == condition and each["status"] == status
               for each in item.get("status", {}).get("conditions") or [])


def version_of(item):
    return int(item["metadata"]["resourceVersion"])


@dataclass
class Change:
    version: int
    type: str  # ADDED, MODIFIED or DELETED
    kind: str
    name: str
    object: dict


class Recorder:
    """Watches some kinds. One etcd numbers every write, so resourceVersion orders changes across kinds too."""

    def __init__(self, api, kinds):
        self.api, self.received, self.sockets = api, [], []
        self.latest = {kind: {} for kind in kinds}  # uid -> version, or None once deleted
        for kind in kinds:
            listing = api.request("GET", api.path(kind))
            self.latest[kind].update((item["metadata"]["uid"], version_of(item)) for item in listing["items"])
            connection = api.cluster.connect()
            connection.request("GET", f"{api.path(kind)}?watch=1&resourceVersion={version_of(listing)}")
            self.sockets.append(connection.sock)
            threading.Thread(target=self.follow, args=(kind, connection), daemon=True).start()

    def follow(self, kind, connection):
        with closing(connection), suppress(OSError, HTTPException):
            for event in map(json.loads, connection.getresponse()):
                item = event["object"]
                change = Change(version_of(item), event["type"], item["kind"], item["metadata"]["name"], item)
                self.received.append(change)
                self.latest[kind][item["metadata"]["uid"]] = None if change.type == "DELETED" else change.version

    def catch_up(self, kind):
        listing = self.api.request("GET", self.api.path(kind))
        live = {item["metadata"]["uid"]: version_of(item) for item in listing["items"]}

        def has_seen_listing():
            seen = dict(self.latest[kind])
            return (all(uid in seen and (seen[uid] or version) >= version for uid, version in live.items()) and
                    all(uid in live or not version or version > version_of(listing) for uid, version in seen.items()))

        eventually(has_seen_listing)

    def changes(self, kind=None, name=None, type=None):
        """All that has happened until now, oldest first."""
        time.sleep(0.05)  # for an object that came and went just now, of which a listing shows nothing
        for each in self.latest:
            self.catch_up(each)
        return [change for change in sorted(self.received, key=lambda change: change.version)
                if kind in (None, change.kind) and name in (None, change.name) and type in (None, change.type)]

    def when(self, kind, name, test=lambda item: True, type=None):
        """The version of the first change that left the object passing `test`."""
        versions = [change.version for change in self.changes(kind, name, type) if test(change.object)]
        assert versions, f"{kind}/{name} never got there"
        return versions[0]

    def created(self, kind, name):
        return self.when(kind, name, type="ADDED")

    def deleted(self, kind, name):
        return self.when(kind, name, type="DELETED")

    def close(self):
        for each in self.sockets:
            with suppress(OSError):
                socket.socket.shutdown(each, socket.SHUT_RDWR)
