"""status, list, history, get and logs. What Helm has too is compared with Helm, byte for byte."""
import base64
import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import eventually
from support.api import allow
from support.charts import config_map, deployment, hook_pod, resource, secret, service
from support.proxy import first, forward


def assert_same(helm, hookrun, *commands, **options):
    for command in commands:
        theirs = helm.start(*command.split(), **options)
        assert hookrun(*command.split(), **options).stdout == theirs.wait().stdout, command


def record(name, revision=1, status="deployed", time="2026-03-04T05:06:07.08Z", labels=None, stored=None):
    """The Secret of a revision, made without running Helm."""
    release = {"name": name, "version": revision, "namespace": None,
               "info": {"status": status, "last_deployed": time, "description": f"Revision {revision}"},
               "chart": {"metadata": {"name": "app", "version": f"1.{revision}.0"}}}

    def make(namespace):
        data = stored or base64.b64encode(gzip.compress(json.dumps({**release, "namespace": namespace}).encode()))
        item = resource("v1", "Secret", f"sh.helm.release.v1.{name}.v{revision}", type="helm.sh/release.v1",
                        data={"release": base64.b64encode(data).decode()})
        item["metadata"]["labels"] = {"owner": "helm", "name": name, "status": status, "version": str(revision),
                                      **(labels or {})}
        return item

    return make


def store(api, *records):
    api.path("Secret")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda make: api.create(make(api.namespace)), records))


@pytest.mark.parametrize("driver", ["secret", "configmap"])
def test_revisions_of_all_three_tools_read_as_in_helm(hookrun, helm, helm3, make_chart, api, environment, driver):
    environment["HELM_DRIVER"] = driver
    subchart = {"charts/db/Chart.yaml": {"apiVersion": "v2", "name": "db", "version": "2.0.0"},
                "charts/db/values.yaml": {"size": 1000000}, "templates/NOTES.txt": "\n  Visit <us>.\n\n"}
    chart = make_chart(config_map("settings"), hook_pod("check", "test"), files=subchart, values={"a": {"b": "<x>"}},
                       appVersion="1.10", annotations={"z": "last", "a": "first"},
                       dependencies=[{"name": "db", "version": "2.0.0"}])
    helm3("install", "web", chart)
    helm("upgrade", "web", chart, "--set", "n=3", "--labels", "team=shop", env={"TZ": "Asia/Kolkata"})
    hookrun("upgrade", "web", chart, "--set", "a.c=big", "--server-side=true")
    assert_same(helm, hookrun, "list", "history web", "get metadata web", "get all web --revision 1",
                "get all web --revision 2", "get all web")
    if driver == "secret":
        assert_same(helm, hookrun, "hist web -o json", "get values web --revision 1", "get values web -a -o json",
                    "get values web -o yaml", "get manifest web", "get hooks web", "get notes web",
                    "get metadata web --revision 1", "get metadata web --revision 2 -o yaml",
                    "get metadata web -o json", "status web -o json", "status web --revision 1 -o yaml")


def test_get_all_runs_a_template(hookrun, helm, make_chart, api):
    hookrun("install", "web", make_chart(hook_pod("check", "test"), values={"a": 1}), "--set", "b=2")
    template = ('{{with .Release}}{{.Name}} {{.Version}} {{.Info}} {{.Info.LastDeployed.Format "2006"}} {{.Config}} '
                '{{.Labels.owner}} {{.Chart.Metadata.Version}} {{.Chart.Values.a}} {{.Chart.Name}}'
                '{{range .Chart.Templates}} {{.Name}} {{len .Data}}{{end}}'
                '{{range .Hooks}} {{.Kind}} {{.Events}} {{.LastRun}}{{end}}{{end}}')
    arguments = ("get", "all", "web", "--template")
    assert hookrun(*arguments, template).stdout == helm(*arguments, template).stdout
    assert "Nmae" in hookrun.fails(*arguments, "{{.Release.Nmae}}")


def test_list_and_history_select_and_sort_as_helm_does(hookrun, helm, api):
    store(api, record("b", 1, "superseded", labels={"team": "old"}),
          record("b", 2, time="2026-01-01T00:00:00+01:00", labels={"team": "new"}),
          record("a", 1, "failed", "2026-07-01T00:00:00.5+02:00", {"team": "old"}),
          record("c", 1, "pending-upgrade", "2025-01-01T00:00:00-07:00"), record("d", 1, "uninstalled", ""))
    assert_same(helm, hookrun, "ls --color always", "list -o json -d -r", "list -o yaml -m 2 --offset 1",
                "list -q --failed --pending", "list --superseded --no-headers --time-format Jan-2",
                "list -q -o json -l team=old", "list -f ^[bd]$ -q -r", "list -f nothing -o json", "list --offset 9",
                "history b --max 1 -o yaml", "history d", "history d -o json", env={"TZ": "Europe/Paris"})
    assert hookrun("list", "-aq", "--failed").stdout == "a\nb\nc\nd\n"
    everywhere = hookrun("list", "-A", "-l", "team=new", "-o", "json", "-n", "default", status=None).json()
    assert ("b", api.namespace) in [(row["name"], row["namespace"]) for row in everywhere]
    assert "error parsing regexp" in hookrun.fails("list", "-f", "(")
    assert "no revision 7" in hookrun.fails("get", "values", "b", "--revision", "7")
    for command in ("status", "history", "logs"):
        assert "release: not found" in hookrun.fails(command, "nobody")


def sections(status):
    """Helm shows kinds in a random order, and ages move on."""
    return sorted(re.sub(r"\d+[sm](\d+s)?$", "AGE", status, flags=re.M).replace("RESOURCES:\n", "\n").split("\n\n"))


def test_status_shows_live_objects_but_no_secret_values(hookrun, helm, make_chart, api, limited_kubeconfig):
    chart = make_chart(deployment("web", 2), deployment("idle", 0), deployment("lost", 0), service("web"),
                       config_map("c"), config_map("a-longer-name"), secret("login", pin="1"))
    hookrun("install", "shop", chart, "--wait")
    api.delete("Deployment", "lost")
    copies = {"kubectl.kubernetes.io/last-applied-configuration": "older-value", "copy": "is rotated-value"}
    api.patch("Secret", "login", {"stringData": {"password": "rotated-value"}, "metadata": {"annotations": copies}})

    ours = hookrun("status", "shop", "--show-desc", "--show-resources", "--color", "always").stdout
    assert sections(ours) == sections(helm("status", "shop", "--color", "always").stdout)

    ours, theirs = (tool("status", "shop", "-o", "json").json()["info"]["resources"] for tool in (hookrun, helm))
    assert list(ours) == list(theirs) and ours["v1/Service"] == theirs["v1/Service"]
    assert [pods["items"] for pods in ours["v1/Pod(related)"]] == [pods["items"] for pods in theirs["v1/Pod(related)"]]
    assert ours["v1/Secret"][0]["data"] == {"password": "***", "pin": "***"}
    assert "-value" not in json.dumps(ours)

    limited = hookrun("status", "shop", "--kubeconfig", limited_kubeconfig(allow("secrets services", "get list")))
    assert "==> v1/Service" in limited.stdout and "Deployment" not in limited.stdout
    assert "forbidden" in limited.stderr


def test_corrupt_records_are_named_and_the_others_shown(hookrun, api):
    store(api, record("a", 1, "superseded", stored=b"not base64"), record("a", 2), record("b", stored=b"e30="),
          record("c", labels={"version": "one"}), record("d"))
    listed = hookrun("list", "-o", "json", status=1)
    assert [row["name"] for row in listed.json()] == ["a", "d"]
    assert re.findall(r"sh\.helm\.release\.v1\.(\S+) is corrupt", listed.stderr) == ["c.v1", "b.v1"]
    history = hookrun("history", "a", "-o", "json", status=1)
    assert [row["revision"] for row in history.json()] == [2]
    assert "sh.helm.release.v1.a.v1 is corrupt" in history.stderr
    assert "sh.helm.release.v1.b.v1 is corrupt" in hookrun.fails("status", "b")
    assert "STATUS: deployed" in hookrun("status", "a").stdout


def test_a_release_that_goes_while_it_is_listed_is_left_out(hookrun, api, proxy):
    store(api, record("a"), record("b"))
    proxy.rule = first(1, lambda request: True, forward(then=lambda: api.delete("Secret", "sh.helm.release.v1.a.v1")))
    assert [row["name"] for row in hookrun("list", "-o", "json", "--kubeconfig", proxy.kubeconfig).json()] == ["b"]


def test_only_the_records_that_are_shown_are_downloaded(hookrun, api, proxy):
    store(api, *(record(f"r{index:03}") for index in range(260)),
          *(record("long", revision, "superseded") for revision in range(1, 60)), record("long", 60))

    def downloaded(*arguments):
        proxy.requests.clear()
        rows = hookrun(*arguments, "-o", "json", "--kubeconfig", proxy.kubeconfig).json()
        replies = [api.request("GET", request.target) for request in proxy.requests
                   if "PartialObjectMetadata" not in request.headers["Accept"]]
        return len(rows), sum(len(reply.get("items", [reply])) for reply in replies)

    assert downloaded("list") == (256, 256)
    assert downloaded("list", "--max", "0") == (261, 261)
    assert downloaded("list", "--max", "30", "--offset", "90") == (30, 30)
    assert downloaded("list", "-q") == (256, 0)
    assert downloaded("history", "long", "--max", "30") == (30, 30)
    assert downloaded("history", "long", "--max", "2") == (2, 2)


def test_logs_prints_what_hooks_wrote(hookrun, helm, make_chart, api):
    chart = make_chart(hook_pod("migrate", "pre-install,pre-upgrade", delete="hook-succeeded", log="step one\n\x1b[2J"),
                       hook_pod("announce", "post-install", log="done"), hook_pod("check", "test"))
    hookrun("install", "web", chart)
    eventually(lambda: not api.get("Pod", "migrate"))
    helm("upgrade", "web", chart)

    everything = hookrun("logs", "web", "--revision", "1").stdout
    assert re.findall("==> .*", everything) == ["==> Pod/migrate (pre-install, Succeeded)",
                                                "==> Pod/announce (post-install, Succeeded)"]
    assert "step one\n" in everything and "\x1b" not in everything
    assert hookrun("logs", "web", "pod/announce", "--revision", "1").stdout == "[main] done\n"

    by_helm = hookrun("logs", "web")
    assert by_helm.stdout == "" and "saved only when hookrun" in by_helm.stderr and "Pod/check" in by_helm.stderr
    assert "has not run" in hookrun("logs", "web", "check").stderr
    assert re.search("has no hook migrat; it has .*Pod/migrate", hookrun.fails("logs", "web", "migrat"))


def test_release_names_are_completed(hookrun, api):
    store(api, record("web", 1, "superseded"), record("web", 2), record("db"))
    for words in (["status"], ["get", "values"], ["logs"]):
        assert hookrun("__complete", "--", *words, "w").stdout == "web\n"
