"""The whole life of public charts on the test cluster."""
import pytest

from support import ROOT
from support.releases import statuses

CHARTS = ROOT.parent / "shared" / "charts"
KINDS = ("Deployment", "StatefulSet", "DaemonSet", "Service", "Ingress", "NetworkPolicy", "PodDisruptionBudget",
         "ConfigMap", "Secret", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding")


@pytest.fixture
def name(hookrun, namespace):
    """The release's name, which charts put into their cluster-wide objects."""
    yield namespace
    hookrun("uninstall", namespace, "--ignore-not-found", "--no-hooks")


@pytest.fixture
def crd_group(request, api):
    """Uninstalling leaves CRDs, so those that the test brought into this group are removed after it."""
    def names():
        listing = api.request("GET", api.path("CustomResourceDefinition"),
                              accept="application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1")
        return {item["metadata"]["name"] for item in listing["items"] or ()}

    before = names()
    yield
    for crd in names() - before:
        if crd.partition(".")[2] == request.param:
            api.delete("CustomResourceDefinition", crd)


def owned(api, name):
    return {(kind, item["metadata"]["name"]): item for kind in KINDS
            for item in api.list(kind, "app.kubernetes.io/managed-by=Helm")
            if item["metadata"].get("annotations", {}).get("meta.helm.sh/release-name") == name}


@pytest.mark.parametrize("chart, labels, crd_group", [
    ("kube-prometheus-stack", "commonLabels", "monitoring.coreos.com"),
    ("argo-cd", "global.additionalLabels", "argoproj.io"),
    ("bitnami-postgresql", "commonLabels", None),
    ("jupyterhub", "hub.labels", None)], indirect=["crd_group"])
def test_install_upgrade_roll_back_and_uninstall(hookrun, helm, api, crd_group, name, chart, labels):
    def upgraded():
        return [key for key, item in owned(api, name).items()
                if "upgraded" in item.get("spec", {}).get("template", item)["metadata"].get("labels", {})]

    hookrun("install", name, CHARTS / f"{chart}.tgz")
    installed = owned(api, name)
    assert installed and not upgraded()
    hookrun("drift", name, "--exit-code")

    hookrun("upgrade", name, CHARTS / f"{chart}.tgz", "--set-string", f"{labels}.upgraded=yes")
    assert upgraded()
    if chart == "bitnami-postgresql":
        secret = f"{name}-postgresql"
        assert api.get("Secret", secret)["data"] == installed["Secret", secret]["data"] != {}

    hookrun("rollback", name)
    assert owned(api, name).keys() == installed.keys() and not upgraded()
    hookrun("drift", name, "--exit-code")
    assert [each["status"] for each in helm("history", name, "-o", "json").json()] == [
        "superseded", "superseded", "deployed"]

    hookrun("uninstall", name, "--wait")
    assert owned(api, name) == {} and statuses(api, name) == []


def test_helm_takes_ingress_nginx_for_its_own_release(hookrun, helm, api, name, record):
    def described():
        return [helm("get", part, name).stdout for part in ("manifest", "hooks", "notes")]

    chart, seen = CHARTS / "ingress-nginx.tgz", record("Job")
    hookrun("install", name, chart, "--wait")
    assert [change.name.rpartition("-")[2] for change in seen.changes("Job", type="ADDED")] == ["create", "patch"]
    ours = described()
    helm("upgrade", name, chart, "--set", "controller.replicaCount=2")
    assert [each["spec"]["replicas"] for each in api.list("Deployment")] == [2]
    helm("uninstall", name, "--wait")
    assert owned(api, name) == {} and statuses(api, name) == []

    helm("install", name, chart, "--no-hooks")
    assert ours == described() and all(ours)


@pytest.mark.parametrize("chart", ["prometheus", "bitnami-redis"])
def test_an_upgrade_after_helm_changes_no_object(hookrun, helm, api, name, chart):
    """The same manifest is not enough: it must also be read as Helm reads it."""
    def contents():
        return {key: {field: value for field, value in item.items() if field not in ("metadata", "status")}
                for key, item in owned(api, name).items()}

    helm("install", name, CHARTS / f"{chart}.tgz", "--no-hooks")
    helms = contents()
    hookrun("drift", name, "--exit-code")
    hookrun("upgrade", name, CHARTS / f"{chart}.tgz", "--no-hooks")
    assert contents() == helms and any(kind == "ConfigMap" for kind, _ in helms)
