"""Real admission for one namespace: webhooks that the API server calls on loopback, and policies.

A webhook is a function of the AdmissionReview's request. It returns None to allow it, or one of the verdicts below.

    admission.webhook(lambda request: deny("not today"), "leases")
"""
import base64
import json
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import eventually
from .api import ApiError
from .charts import pod_template, resource

GROUP = "admissionregistration.k8s.io/v1"
HANG = object()  # the verdict that never comes
CANARY = "podtemplates"  # always denied, which shows that the API server has taken a rule up


def deny(message, code=400):
    return {"allowed": False, "status": {"code": code, "message": message}}


def change(operations):
    """For a mutating webhook: allows the request with this JSON patch."""
    return {"allowed": True, "patchType": "JSONPatch",
            "patch": base64.b64encode(json.dumps(operations).encode()).decode()}


def inject(request):
    """Labels every object and gives every pod and pod template a sidecar, as a service mesh would."""
    item, operations = request["object"], []
    if not item:
        return None
    template = item.get("spec", {}).get("template")
    for path, part in [("", item)] + [("/spec/template", template)] * bool(template):
        labels = {**(part["metadata"].get("labels") or {}), "mesh": "injected"}
        operations.append({"op": "add", "path": f"{path}/metadata/labels", "value": labels})
        names = [container["name"] for container in part.get("spec", {}).get("containers", [])]
        if names and "sidecar" not in names:
            sidecar = {"name": "sidecar", "image": "busybox:latest", "imagePullPolicy": "Never"}
            operations.append({"op": "add", "path": f"{path}/spec/containers/0", "value": sidecar})
    return change(operations)


class Review(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request, name = review.pop("request"), self.path[1:].partition("?")[0]
        if request["resource"]["resource"] == CANARY:
            verdict = deny(f"{name} is awake") if request["name"] == name else None
        else:
            verdict = self.server.judges[name](request)
        if verdict is HANG:
            self.close_connection = True
            self.rfile.read(1)
            return
        body = json.dumps({**review, "response": {"uid": request["uid"], **(verdict or {"allowed": True})}}).encode()
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Admission(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, api):
        super().__init__(("127.0.0.1", 0), Review)
        self.api, self.judges, self.made = api, {}, []
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(api.cluster.folder / "server.crt", api.cluster.folder / "server.key")
        self.here = {"matchLabels": {"kubernetes.io/metadata.name": api.namespace}}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def finish_request(self, request, address):
        with suppress(OSError), self.tls.wrap_socket(request, server_side=True) as connection:
            Review(connection, address, self)

    def webhook(self, judge, resources="*", operations="*", mutating=False, **fields):
        """`fields` are those of the webhook, such as failurePolicy and timeoutSeconds."""
        name = self.new_name()
        self.judges[name] = judge
        authority = base64.b64encode((self.api.cluster.folder / "ca.crt").read_bytes()).decode()
        self.make(f"{'Mutating' if mutating else 'Validating'}WebhookConfiguration", name, webhooks=[{
            "name": "lab.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "clientConfig": {"url": f"https://127.0.0.1:{self.server_port}/{name}", "caBundle": authority},
            "namespaceSelector": self.here, "rules": rules(resources, operations), **fields}])
        self.await_rule(name)

    def policy(self, expression, resources="*", operations="*", **fields):
        """A ValidatingAdmissionPolicy. `fields` are those of its validation, such as reason and message."""
        name, is_canary = self.new_name(), f"request.resource.resource == '{CANARY}'"
        self.make("ValidatingAdmissionPolicy", name, spec={
            "matchConstraints": {"namespaceSelector": self.here, "resourceRules": rules(resources, operations)},
            "validations": [{"expression": f"{is_canary} || ({expression})", **fields},
                            {"expression": f"!({is_canary} && request.name == '{name}')",
                             "message": f"{name} is awake"}]})
        self.make("ValidatingAdmissionPolicyBinding", name, spec={"policyName": name, "validationActions": ["Deny"]})
        self.await_rule(name)

    def new_name(self):
        return f"{self.api.namespace}-{len(self.made)}"

    def make(self, kind, name, **fields):
        self.api.create(resource(GROUP, kind, name, **fields))
        self.made.append((kind, name))

    def await_rule(self, name):
        def is_awake():
            canary = resource("v1", "PodTemplate", name, template=pod_template(name, "Always"))
            try:
                self.api.request("POST", self.api.path("PodTemplate") + "?dryRun=All", canary)
            except ApiError as error:
                return f"{name} is awake" in str(error)

        eventually(is_awake)

    def close(self):
        for kind, name in reversed(self.made):
            self.api.delete(kind, name)
        self.shutdown()
        self.server_close()


def rules(resources, operations):
    everywhere = {"apiGroups": ["*"], "apiVersions": ["*"], "scope": "Namespaced"}
    return [{**everywhere, "resources": resources.split(), "operations": operations.split()},
            {**everywhere, "resources": [CANARY], "operations": ["CREATE"]}]
