"""The built-in `diff`, in the shapes of the helm-diff plugin."""
import re

import pytest

from support.charts import annotate, config_map, crd, hook, resource, secret
from support.releases import statuses

SETTINGS = """apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  a: one
  b: two
  color: {{ .Values.color }} # chosen
  c: three

  d: four
"""
ROLE = resource("rbac.authorization.k8s.io/v1", "Role", "reader")


@pytest.fixture
def chart(make_chart):
    return lambda *objects, text=SETTINGS, **files: make_chart(
        *objects, files={"templates/settings.yaml": text, **files}, values={"color": "red"})


@pytest.fixture
def diff(hookrun, namespace):
    """Gives what is printed, with NS for the namespace, and checks that the exit status agrees."""
    def run(*words, status=2, **options):
        return hookrun("diff", *words, "--detailed-exitcode", status=status, **options).stdout.replace(namespace, "NS")

    return run


def headings(text):
    return re.findall(r"^\w.*", text, re.MULTILINE)


def test_upgrade_shows_each_object_under_its_heading(hookrun, helm, diff, chart, api):
    kept = annotate(config_map("kept"), {"helm.sh/resource-policy": "keep"})
    helm("install", "app", chart(kept, config_map("gone")))
    assert diff("upgrade", "app", "app", status=0) == ""
    assert diff("upgrade", "app", chart(ROLE), "--set", "color=blue") == """\
NS, app, ConfigMap (v1) has changed:
  # Source: app/templates/settings.yaml
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: app
  data:
    a: one
    b: two
-   color: red # chosen
+   color: blue # chosen
    c: three

    d: four
NS, gone, ConfigMap (v1) has been removed:
- # Source: app/templates/0001-configmap.yaml
- apiVersion: v1
- kind: ConfigMap
- metadata:
-   name: gone
- data: {}
NS, reader, Role (rbac.authorization.k8s.io) has been added:
+ # Source: app/templates/0000-role.yaml
+ apiVersion: rbac.authorization.k8s.io/v1
+ kind: Role
+ metadata:
+   name: reader
"""
    assert "has been added" in hookrun("diff", "upgrade", "app", "app").stdout
    assert statuses(api) == ["deployed"] and not api.get("Role", "reader")


def test_the_forms_of_output(hookrun, diff, chart, namespace, tmp_path):
    hookrun("install", "app", chart())
    words = ["upgrade", "app", "app", "--set", "color=blue"]
    heading = "NS, app, ConfigMap (v1) has changed:\n"
    edit = "-   color: red # chosen\n+   color: blue # chosen\n"
    assert diff(*words, "--context", "1") == f"{heading}...\n    b: two\n{edit}    c: three\n...\n"
    assert diff(*words, env={"HELM_DIFF_OUTPUT_CONTEXT": 0}) == f"{heading}...\n{edit}...\n"
    assert diff(*words, "--suppress", "ConfigMap") == (
        f"{heading}+ Changes suppressed on sensitive content of type ConfigMap\n")
    assert diff(*words, "--suppress-output-line-regex", r"^\s+color:") == (
        "NS, app, ConfigMap (v1) has changed, but diff is empty after suppression.\n")
    assert "error parsing regexp" in hookrun.fails("diff", *words, "--suppress-output-line-regex", "(")
    assert "\x1b[32m+   color: blue" in diff("--color", *words)
    assert "\x1b" not in diff(*words, "--no-color", env={"HELM_DIFF_COLOR": "true"})

    assert diff(*words, "--output", "simple") == (
        "NS, app, ConfigMap (v1) to be changed.\nPlan: 0 to add, 1 to change, 0 to destroy, 0 to change ownership.\n")
    assert hookrun("diff", *words, "--output", "json").json() == [
        {"api": "v1", "kind": "ConfigMap", "namespace": namespace, "name": "app", "change": "MODIFY"}]
    (tmp_path / "report").write_text("{{ range $i, $e := . }}{{ .Change }} {{ .Name }} {{ last $i $ }}{{ end }}")
    assert diff(*words, "--output", "template", env={"HELM_DIFF_TPL": "report"}) == "MODIFY app true\n"


def test_what_counts_as_a_difference(hookrun, diff, chart):
    def objects(word):
        return hook(config_map("before", a=word), "pre-upgrade"), hook(config_map("check", a=word), "test")

    hookrun("install", "app", chart(*objects("old")))
    words = ["upgrade", "app", "app"]
    chart(*objects("new"))
    assert headings(diff(*words)) == ["NS, before, ConfigMap (v1) has changed:"]
    assert headings(diff(*words, "--include-tests"))[1:] == ["NS, check, ConfigMap (v1) has changed:"]
    assert diff(*words, "--no-hooks", status=0) == ""

    chart(*objects("old"), text=SETTINGS.replace("\n", "\r\n"))
    assert "\\x0d" in diff(*words) and diff(*words, "--strip-trailing-cr", status=0) == ""
    chart(*objects("old"), text=SETTINGS.replace("a: one", "a:   'one' # first"))
    assert "first" in diff(*words) and diff(*words, "--normalize-manifests", status=0) == ""


def test_secrets_are_masked_wherever_they_are(hookrun, diff, chart):
    def make(password):
        return chart(secret("login", password=password, pin=password[-3:], user="unchanged"),
                     config_map("copy", url=f"db://me:{password}@host " + "and more " * 12),
                     resource("v1", "List", "", items=[secret("listed", key=password[::-1])]),
                     text=f"# was {password}\n{SETTINGS}")

    hookrun("install", "app", make("old word 517"))
    make("new word 942")
    for way in ([], ["--three-way-merge"], ["--normalize-manifests"]):
        shown = diff("upgrade", "app", "app", *way)
        assert not re.search("word [59]|517|942|unchanged|drow|b2xk|bmV3|NTE3|OTQy", shown)
        assert re.search(r"^\+   pin: '\*\*\* \(after\)'", shown, re.MULTILINE) and "    user: '***'" in shown
        assert {"NS, copy, ConfigMap (v1) has changed:", "NS, listed, Secret (v1) has changed:"} < set(headings(shown))
    assert "+   password: new word 942" in diff("upgrade", "app", "app", "--show-secrets")
    assert "pin" not in diff("upgrade", "app", "app", "--suppress-secrets")


def test_values_and_lookups_are_those_of_an_upgrade(hookrun, diff, chart):
    found = '{{ (lookup "v1" "ServiceAccount" .Release.Namespace "default").kind }}'
    chart(config_map("facts", revision="r{{ .Release.Revision }}", kube="{{ .Capabilities.KubeVersion }}"),
          text=f"{SETTINGS}  found: {found}\n")
    for _ in range(2):
        hookrun("upgrade", "--install", "app", "app", "--set", "color=blue")
    words = ["upgrade", "app", "app", "--kube-version", "1.20.0"]
    for same in ([], ["--reuse-values", "--set", "other=1"], ["--reset-then-reuse-values", "--wait"]):
        assert diff(*words, *same, status=0) == ""
    assert "+   color: red" in diff(*words, "--reset-values")
    assert "+   color:  # chosen" in diff(*words, "--reuse-values", "--set", "color=null")
    offline = hookrun("diff", *words, "--dry-run", env={"KUBECONFIG": "none"}).stdout
    assert "has been added" in offline and "v1.20.0" in offline


def test_a_release_that_is_not_deployed(hookrun, diff, chart, namespace):
    chart()
    assert re.search("release: not found.*--allow-unreleased", hookrun.fails("diff", "upgrade", "app", "app"))
    added = diff("upgrade", "app", "app", "--allow-unreleased")
    assert headings(added) == ["NS, app, ConfigMap (v1) has been added:"]
    hookrun("install", "app", "app")
    hookrun("uninstall", "app", "--keep-history")
    assert diff("upgrade", "app", "app", "--install") == added

    hookrun.fails("upgrade", "--install", "app", chart(hook(config_map("Bad"), "post-install")), "--skip-preflight")
    result = hookrun("diff", "upgrade", "app", "app", "--detailed-exitcode", status=2)
    assert result.stdout == "" and "is failed" in result.stderr


def test_kinds_that_are_not_served(hookrun, diff, chart, namespace):
    shelf = resource(f"{namespace}.example.com/v1", "Shelf", "top")
    words = ["upgrade", "app", chart(shelf), "--install"]
    assert "Shelf" in hookrun.fails("diff", *words)
    assert "NS, top, Shelf (NS.example.com) has been added:" in diff(*words, "--disable-validation")
    chart(shelf, **{"crds/shelf.yaml": crd("Shelf", f"{namespace}.example.com")})
    assert "NS, top, Shelf" in diff(*words)


def test_three_way_merge_sees_the_live_objects(hookrun, diff, chart, api):
    hookrun("install", "app", chart(config_map("lost"), config_map("gone")), "--server-side=false")
    words = ["upgrade", "app", "app", "--three-way-merge", "--context", "0"]
    assert diff(*words, status=0) == ""
    api.patch("ConfigMap", "app", {"data": {"a": "edited", "theirs": "stays"}})
    api.delete("ConfigMap", "lost")
    assert diff(*words[:3], status=0) == ""
    chart(config_map("lost"))
    shown = diff(*words)
    assert shown.startswith("NS, app, ConfigMap (v1) has changed:\n...\n-   a: edited\n+   a: one\n...\n")
    assert headings(shown)[1:] == ["NS, gone, ConfigMap (v1) has been removed:",
                                   "NS, lost, ConfigMap (v1) has been added:"]
    assert "theirs" not in shown and "resourceVersion" not in shown
    assert api.get("ConfigMap", "app")["data"]["a"] == "edited"


def test_revisions_and_releases(hookrun, diff, chart, make_chart, namespace):
    def edits(*words):
        return re.findall(r"^([-+]) +\w+: (\w+)", diff(*words), re.MULTILINE)

    chart()
    for color in ("red", "green", "blue"):
        hookrun("upgrade", "--install", "app", "app", "--set", f"color={color}")
    assert edits("revision", "app", 1, 2) == edits("revision", "app", 2, 1) == [("-", "red"), ("+", "green")]
    assert edits("revision", "app", 1) == [("-", "red"), ("+", "blue")]
    assert edits("rollback", "app", 1) == [("-", "blue"), ("+", "red")]
    assert diff("rollback", "app", 3, status=0) == ""
    assert "not found" in hookrun.fails("diff", "revision", "app", 9)
    assert "not the number of a revision" in hookrun.fails("diff", "rollback", "app", "last")

    hookrun("install", "twin", "app")
    hookrun("install", "other", make_chart(config_map("other"), name="other"))
    assert diff("release", "app", "twin").startswith("app/templates/settings.yaml has changed:\n")
    assert edits("release", f"{namespace}/app", "twin") == [("-", "app"), ("+", "twin"), ("-", "blue"), ("+", "red")]
    assert "different charts" in hookrun.fails("diff", "release", "app", "other")
