"""`hookrun create`, and the ready-made hooks: in any chart, on the cluster, and really running."""
import json
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from support import eventually
from support.charts import claim, config_map, hook_pod, pod, resource

GATEWAY = "10.88.0.1"  # how pods reach the real node, in its private network; it appears with the first pod
KEYS = {"wait-for": "waitForHook", "backup": "backupHook", "migrate": "migrateHook", "smoke-test": "smokeTestHook"}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def restrict(api, namespace):
    api.patch("Namespace", namespace, {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}})


def container_of(result):
    job, = (item for item in result.documents() if item["kind"] == "Job")
    return job["spec"]["template"]["spec"]["containers"][0]


@pytest.mark.parametrize("tool", ["hookrun", "helm"])
def test_the_starter_installs_with_every_hook_when_restricted(tool, request, hookrun, api, namespace, record):
    restrict(api, namespace)
    hookrun("create", "deep/down/shop")
    for name in KEYS:
        hookrun("hooks", "add", name, "deep/down/shop")
    jobs = record("Job")
    run = request.getfixturevalue(tool)
    run("lint", "--strict", "deep/down/shop")
    run("install", "shop", "deep/down/shop", "--set", "persistence.enabled=true", "--wait")
    assert api.get("PersistentVolumeClaim", "shop") and api.get("Service", "shop")
    run("upgrade", "shop", "deep/down/shop", "--reuse-values", "--set", "replicaCount=2,backupHook.claim=shop",
        "--set", "waitForHook.enabled=false,migrateHook.enabled=false,smokeTestHook.enabled=false", "--wait")
    assert api.get("Deployment", "shop")["status"]["readyReplicas"] == 2
    run("test", "shop")
    order = ["shop-wait-for-hook", "shop-migrate-hook", "shop-migration", "shop-smoke-test-hook",
             "shop-backup-hook"]
    assert sorted(order, key=lambda name: jobs.created("Job", name)) == order


def test_the_starters_migration_can_need_a_subchart(hookrun, record):
    hookrun("create", "shop")
    hookrun("create", "shop/charts/database")
    seen = record("Job", "Deployment")
    hookrun("install", "shop", "--set", "migration.needs={chart:database},database.migration.enabled=false")
    assert [change.name for change in seen.changes(type="ADDED")] == ["shop-database", "shop-migration", "shop"]


def test_helm_takes_over_a_release_that_has_notify(hookrun, helm, helm3, namespace, make_chart):
    chart = make_chart(config_map("settings"))
    hookrun("hooks", "add", "notify", chart)
    hookrun("lint", "--strict", chart)
    hookrun("install", "app", chart)
    for tool in (helm, helm3):
        tool("upgrade", "app", chart)
        tool("rollback", "app", "1")
    helm("uninstall", "app")


@pytest.mark.parametrize("name", ["My_App.2", "123", "true", "n" * 63])
def test_odd_chart_names_give_valid_objects(hookrun, namespace, name):
    hookrun("create", name)
    hookrun("hooks", "add", "smoke-test", name)
    hookrun("lint", "--strict", name)
    for item in hookrun("template", "r" * 53, name).documents():
        assert len(item["metadata"]["name"]) <= 63
    hookrun("install", "web", name, "--dry-run=server")


def test_create_overwrites_nothing(hookrun, tmp_path):
    (tmp_path / "empty").mkdir()
    hookrun("create", "empty/")
    (tmp_path / "empty/values.yaml").write_text("mine: 1\n")
    before = snapshot(tmp_path)
    assert "already exists" in hookrun.fails("create", "empty")
    assert "already exists" in hookrun.fails("create", "empty/values.yaml")
    for name in ["two words", 'a"b', ".", "..", "/", "", "n" * 64]:
        assert "will not do as a chart's name" in hookrun.fails("create", name)
    assert snapshot(tmp_path) == before


def test_the_list_describes_the_hooks_as_they_are(hookrun, helm, make_chart):
    listed = hookrun("hooks", "list", "-o", "json").json()
    assert [hook["name"] for hook in listed] == [*KEYS, "notify"]
    chart = make_chart()
    for hook in listed:
        assert set(hook) == {"name", "events", "description"}
        assert hook["description"] in hookrun("hooks", "list").stdout
        hookrun("hooks", "add", hook["name"], chart)
    rendered = hookrun("template", "r", chart)
    assert helm("template", "r", chart).documents() == [
        job for job in rendered.documents() if job["metadata"]["name"] != "r-app-notify-hook"]
    events = {job["metadata"]["name"]: job["metadata"]["annotations"]["helm.sh/hook"] for job in rendered.documents()}
    assert events == {f"r-app-{hook['name']}-hook": ",".join(hook["events"]) for hook in listed}

    # --reuse-values hides the defaults of a hook that was added since the last revision.
    (chart / "values.yaml").unlink()
    assert hookrun("template", "r", chart).stdout == rendered.stdout


def test_hooks_fit_a_strict_schema_and_keep_the_files_as_they_are(hookrun, helm, helm3, make_chart, tmp_path):
    schema = {"additionalProperties": False, "required": ["size"], "properties": {"size": {}, "image": {}}}
    chart = make_chart(files={"values.schema.json": json.dumps(schema, indent=4)})
    values = tmp_path / "shared.yaml"
    values.write_bytes(b"# mine\r\nimage: [odd]")
    values.chmod(0o640)
    (chart / "values.yaml").symlink_to(values)
    for name in KEYS:
        hookrun("hooks", "add", name, chart)
    assert values.read_bytes().startswith(b"# mine\r\nimage: [odd]\r\n") and values.stat().st_mode & 0o777 == 0o640
    assert b"\n" not in values.read_bytes().replace(b"\r\n", b"")
    assert set(yaml.safe_load(values.read_text())) == {"image", *KEYS.values()}
    for tool in (hookrun, helm, helm3):
        tool("lint", "--strict", chart, "--set", "size=1")
    assert "other" in hookrun.fails("template", chart, "--set", "size=1,other=1")


@pytest.mark.parametrize("name, options, message", [
    ("nope", {}, "choose from wait-for, backup"),
    ("../hooks/backup", {}, "no ready-made hook"),
    ("backup", {"files": {"templates/hook-backup.yaml": "# mine"}}, "hook-backup.yaml already exists"),
    ("backup", {"values": {"backupHook": 1}}, "already has backupHook"),
    ("backup", {"values": "a: [1"}, "values.yaml:"),
    ("backup", {"type": "library"}, "library chart"),
    ("backup", {"files": {"values.schema.json": '{"maxProperties": 0}'}}, "make values.schema.json accept backupHook"),
    ("backup", {"files": {"templates": "a file"}}, "templates"),
])
def test_a_hook_that_cannot_be_added_changes_nothing(hookrun, make_chart, name, options, message):
    chart = make_chart(**options)
    before = snapshot(chart)
    assert message in hookrun.fails("hooks", "add", name, chart)
    assert snapshot(chart) == before


@pytest.mark.parametrize("values, image", [
    ({"image": "app:1"}, "app:1"),
    ({"image": {"repository": "app", "tag": 2}}, "app:2"),
    ({"image": {"registry": "r.test", "repository": "app", "digest": "sha256:0"}}, "r.test/app:3.1@sha256:0"),
    ({"image": {"registry": "r.test", "name": "app"}, "global": {"imageRegistry": "mirror"}}, "mirror/app:3.1"),
    ({"image": {"server": {}}}, None),
    ({}, None),
])
def test_the_migration_finds_the_image(hookrun, make_chart, values, image):
    chart = make_chart(values=values, appVersion="3.1")
    hookrun("hooks", "add", "migrate", chart)
    arguments = ["template", chart, "--set", "migrateHook.command={migrate}"]
    if image:
        assert container_of(hookrun(*arguments))["image"] == image
    else:
        assert "set migrateHook.image" in hookrun.fails(*arguments)
    own = hookrun(*arguments, "--set-literal", "migrateHook.image=own:{{ .Chart.Version }}")
    assert container_of(own)["image"] == "own:0.1.0"


@pytest.mark.parametrize("release, names", [
    ("shop", ["shop", "shop-db"]),
    ("shop-eu", ["shop-eu", "shop-eu-db"]),
    ("shop-db", ["shop-db", "shop-db-db"]),
    ("workshop", ["workshop-shop", "workshop-db"]),
])
def test_names_neither_stutter_nor_clash_with_a_subcharts(hookrun, helm, helm3, make_chart, release, names):
    for chart in (make_chart(name="shop"), make_chart(name="shop/charts/db")):
        for name in KEYS:
            hookrun("hooks", "add", name, chart)
    for tool in (hookrun, helm, helm3):
        rendered = [job["metadata"]["name"] for job in tool("template", release, "shop").documents()]
        assert sorted(rendered) == sorted(f"{name}-{hook}-hook" for name in names for hook in KEYS)


@pytest.mark.parametrize("name", KEYS)
def test_needs_are_written_into_the_hook(hookrun, helm, make_chart, name):
    chart = make_chart(dependencies=[{"name": "postgresql", "version": "0.1.0", "alias": "db"}])
    make_chart(name="app/charts/postgresql")
    added = hookrun("hooks", "add", name, chart, "--needs", "chart:db, ops/Certificate.cert-manager.io/tls",
                    "--needs", 'Secret/{{ printf "%s,%s" .Release.Name "a/b" | replace ",a/" "-" }}')
    assert added.stderr == ""
    job, = helm("template", "r", chart).documents()
    assert job["metadata"]["annotations"]["hookrun/needs"] == "chart:db,ops/Certificate.cert-manager.io/tls,Secret/r-b"


def test_a_bad_need_changes_nothing_and_an_unknown_subchart_is_warned_of(hookrun, make_chart):
    chart = make_chart(dependencies=[{"name": "postgresql", "version": "0.1.0"}])
    before = snapshot(chart)
    for entry in ["", "db", "chart:", "chart:a/b", "Job/", "a/b/c/d", "Job/a,", 'Job/a"\nb: "c', "Job/{{ a", "Job/a b"]:
        assert "chart:SUBCHART" in hookrun.fails("hooks", "add", "migrate", chart, "--needs", entry)
    assert snapshot(chart) == before
    warning = hookrun("hooks", "add", "migrate", chart, "--needs", "chart:postgres").stderr
    assert "no subchart called postgres" in warning and "it has postgresql" in warning


@pytest.fixture
def webhook(request):
    """A server that keeps the JSON posted to /ok in `messages`, and refuses other paths."""
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if self.path == "/ok" and self.headers["Content-Type"] == "application/json":
                server.messages.append(json.loads(body))
            self.send_response(200 if self.path == "/ok" else 403)
            self.end_headers()

    host = getattr(request, "param", "127.0.0.1")
    with HTTPServer((host, 0), Handler) as server:
        server.messages, server.url = [], f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("shell", ["busybox", "sh"])
def test_notify_sends_the_failure_as_text(hookrun, program, make_chart, webhook, tmp_path, shell):
    """Runs the hook's script here: with BusyBox alone, and with the system's tools and curl."""
    failure = 'Job/a: "größe" \\n \\ %s $(touch ran) `touch ran`\n\n\t```\n<!channel> & \x1b[2J'
    environment = {"HOOKRUN_OPERATION": "upgrade", "HOOKRUN_REVISION": "7", "HOOKRUN_FAILED_PHASE": "wait",
                   "HOOKRUN_FAILURE": failure}
    runner = program(shell)
    if shell == "busybox":
        for tool in "sh awk sed tr timeout wget touch".split():
            (tmp_path / tool).symlink_to(shutil.which("busybox"))
        runner, environment["PATH"] = program(tmp_path / "sh"), tmp_path
    hookrun("hooks", "add", "notify", make_chart())

    def notify(url, status=0):
        container = container_of(hookrun("template", "r", "app", "-n", "eu", "--set-literal", f"notifyHook.url={url}"))
        variables = {variable["name"]: variable["value"] for variable in container["env"]}
        result = runner(*container["command"][1:], env={**environment, **variables}, status=status)
        return result.stdout + result.stderr

    assert "Sent" in notify(f"{webhook.url}/ok\n")
    assert webhook.messages == [{
        "text": "The upgrade of r in namespace eu failed (revision 7, phase wait)\n```\n"
                "Job/a: \"größe\" \\n \\ %s $(touch ran) 'touch ran'\n\n '''\n&lt;!channel&gt; &amp; [2J\n```",
        "release": "r", "namespace": "eu", "operation": "upgrade", "revision": "7", "phase": "wait",
        "failure": failure.replace("\t", " ").replace("\x1b", "")}]
    assert failure in notify("")
    for url in (f"{webhook.url}/token", "--token"):
        assert "token" not in notify(url, status=1)
    assert not (tmp_path / "ran").exists()

    from_secret = container_of(hookrun("template", "r", "app", "--set", "notifyHook.urlSecret.name=chat"))
    assert {"name": "URL", "valueFrom": {"secretKeyRef": {"name": "chat", "key": "url"}}} in from_secret["env"]


def run_both(hookrun, tmp_path, name, cases):
    """Runs a hook in a release for each of `cases`, all at once. Gives the results by release."""
    hookrun("hooks", "add", name, "app")
    running = {}
    for release, settings in cases.items():
        hookrun("install", release, "app", "--no-hooks")
        (tmp_path / release).write_text(json.dumps({KEYS[name]: settings}))
        running[release] = hookrun.start("upgrade", release, "app", "-f", release, "--hook-logs=live")
    return {release: each.wait(status=int(release.startswith("bad"))).stderr for release, each in running.items()}


@pytest.fixture
def address(api, namespace, make_chart):
    """Of a web server, in a namespace that is restricted from then on."""
    make_chart(config_map("{{ .Release.Name }}"))
    api.create(pod("web", command="echo all is well >/tmp/index.html; httpd -f -p 8080 -h /tmp"))
    restrict(api, namespace)
    return eventually(lambda: api.get("Pod", "web")["status"].get("podIP"))


@pytest.mark.real_node
def test_wait_for_really_runs(hookrun, tmp_path, address):
    logs = run_both(hookrun, tmp_path, "wait-for", {
        "good": {"targets": [f"{address}:8080", f"tcp://{address}:8080", f"http://me:hunter2@{address}:8080/"]},
        "bad-port": {"targets": [f"{address}:8080", f"{address}:81"], "timeoutSeconds": 2},
        "bad-page": {"targets": [f"http://{address}:8080/missing"], "timeoutSeconds": 2}})
    assert f"http://{address}:8080/ answers" in logs["good"] and "hunter2" not in logs["good"]
    assert f"{address}:81 did not answer within 2 s" in logs["bad-port"]
    assert "404" in logs["bad-page"]


@pytest.mark.real_node
def test_smoke_test_really_runs(hookrun, tmp_path, address):
    url = f"http://{address}:8080/"
    logs = run_both(hookrun, tmp_path, "smoke-test", {
        "good": {"checks": [{"url": url}, {"url": url, "contains": "is well"}]},
        "bad": {"checks": [{"url": url, "contains": "a*l"}], "timeoutSeconds": 2}})
    assert logs["good"].count(f"ok {url}") == 2
    assert 'the answer lacks "a*l"' in logs["bad"]


@pytest.mark.real_node
@pytest.mark.parametrize("webhook", ["0.0.0.0"], indirect=True)
def test_notify_really_runs(hookrun, namespace, make_chart, webhook):
    hookrun("hooks", "add", "notify", make_chart(hook_pod("migrate", command="echo 'no table $''(RELEASE)'; exit 3")))
    url = f"http://{GATEWAY}:{webhook.server_port}/ok"
    assert "Sent: " in hookrun.fails("install", "app", "app", "--hook-logs=live", "--set", f"notifyHook.url={url}")
    message, = webhook.messages
    assert message["phase"] == "pre-install" and "no table $(RELEASE)" in message["failure"]


@pytest.mark.real_node
def test_migrate_really_runs(hookrun, tmp_path, api, namespace, make_chart):
    restrict(api, namespace)
    make_chart(config_map("{{ .Release.Name }}"), values={"image": {"repository": "busybox", "tag": "latest"}})
    logs = run_both(hookrun, tmp_path, "migrate", {
        "good": {"command": ["sh", "-ec", "touch /tmp/x; echo migrated $WHO as `id -u`"],
                 "env": [{"name": "WHO", "value": "{{ .Release.Name }}"}]},
        "bad": {"command": ["sh", "-c", "echo no such table; exit 3"]}})
    assert "migrated good as 65534" in logs["good"]
    assert "no such table" in logs["bad"]


@pytest.mark.real_node
def test_backup_really_runs(hookrun, tmp_path, api, namespace, make_chart):
    restrict(api, namespace)
    make_chart(config_map("{{ .Release.Name }}"))
    for name in ("data", "vault", "locked"):
        (tmp_path / name).mkdir()
        (tmp_path / name).chmod(0o777)
        (tmp_path / name / "file").write_text(name)
        volume = {**claim(name)["spec"], "storageClassName": "", "volumeName": f"{namespace}-{name}"}
        api.create(resource("v1", "PersistentVolume", volume["volumeName"], spec={
            "capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"],
            "hostPath": {"path": str(tmp_path / name)}, "claimRef": {"namespace": namespace, "name": name}}))
        api.create(resource("v1", "PersistentVolumeClaim", name, spec=volume))
    (tmp_path / "locked/file").chmod(0o600)
    backups = tmp_path / "data/.backups"
    backups.mkdir()
    backups.chmod(0o777)
    for year in (2001, 2002):
        (backups / f"{year}0101T000000Z-before-revision-9.tar.gz").touch()

    logs = run_both(hookrun, tmp_path, "backup", {
        "good": {"claim": "data", "keep": 2},
        "good-apart": {"claim": "data", "destinationClaim": "vault"},
        "bad": {"claim": "locked"}})
    kept, new = sorted(backups.iterdir())
    assert kept.name.startswith("2002")
    for path in (new, *(tmp_path / "vault/data").iterdir()):
        with tarfile.open(path) as archive:
            assert archive.getnames() == ["./file"] and archive.extractfile("./file").read() == b"data"
    assert "Saved /backups/data/" in logs["good-apart"]
    assert "Permission denied" in logs["bad"] and not list((tmp_path / "locked/.backups").iterdir())


@pytest.mark.real_node
def test_the_starter_really_runs(hookrun, api, namespace):
    restrict(api, namespace)
    hookrun("create", "shop")
    assert "Nothing to migrate yet." in hookrun("install", "shop", "--wait", "--hook-logs=live").stderr
    assert api.get("Deployment", "shop")["status"]["readyReplicas"] == 1
