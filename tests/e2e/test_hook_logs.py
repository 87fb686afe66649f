"""The logs of hooks, first on the scripted node and then on a real one."""
import base64
import re

import pytest

from support import eventually
from support.api import allow
from support.charts import deployment, hook_job, hook_pod, secret
from support.events import read_events, select
from support.proxy import answer, first


def logged(stderr, source):
    return re.findall(rf"^ *[\d.]+s +{re.escape(source)} \| (.*)$", stderr, re.MULTILINE)


def is_log(request):
    return request.path.endswith("/log")


def numbers(count):
    return [f"line {index}" for index in range(count)]


def test_lines_are_shown_while_the_hook_runs(hookrun, namespace, make_chart):
    running = hookrun.start("install", make_chart(hook_job("migrate", run_ms=600000, log="first\nmuch later")))
    running.wait_for("migrate/main | first")
    assert "much later" not in running.stderr


@pytest.mark.parametrize("make", [hook_pod, hook_job])
def test_the_whole_log_is_read_before_the_hook_is_deleted(hookrun, api, make_chart, make):
    chart = make_chart(make("brief", delete="hook-succeeded", log="\n".join(numbers(2000))))
    assert logged(hookrun("install", chart).stderr, "brief/main") == numbers(2000)
    assert not api.get("Job", "brief") and not api.get("Pod", "brief")


def test_a_cut_stream_loses_and_doubles_nothing(hookrun, make_chart, proxy):
    proxy.rule = first(2, is_log, lambda exchange: exchange.relay_lines(3))
    chart = make_chart(hook_pod("steady", run_ms=600, log="\n".join(numbers(10))))
    assert logged(hookrun("install", chart, "--kubeconfig", proxy.kubeconfig).stderr, "steady/main") == numbers(10)
    assert sum(map(is_log, proxy.requests)) >= 3


def stop_following(complaint):
    """As a kubelet that cannot watch the file: what is there so far, its own complaint, and a clean end."""
    def action(exchange):
        exchange.asked.target = exchange.asked.target.replace("&follow=true", "")
        exchange.relay_lines(None)
        exchange.send_chunk(complaint, last=True)
    return lambda request: action if "follow" in request.query else None


@pytest.mark.parametrize("complaint", [b"", b"failed to create fsnotify watcher: too many open files", b"sorry\n"])
def test_a_stream_that_ends_before_its_container_is_read_on(hookrun, make_chart, proxy, complaint):
    proxy.rule, lines = stop_following(complaint), [*numbers(5), "FATAL: no such table"]
    chart = make_chart(hook_pod("cut", run_ms=1800, log="\n".join(lines), exit_code=1))
    progress, _, error = hookrun.fails("install", chart, "--kubeconfig", proxy.kubeconfig).partition("Error: ")
    assert logged(progress, "cut/main") == lines and "| FATAL: no such table" in error


def test_such_a_log_is_still_shown_while_the_hook_runs(hookrun, make_chart, proxy):
    proxy.rule = stop_following(b"")
    chart = make_chart(hook_pod("cut", run_ms=600_000, log="\n".join(numbers(600))))
    hookrun.start("install", chart, "--kubeconfig", proxy.kubeconfig).wait_for("cut/main | line 2")


@pytest.mark.parametrize("complaint, warns", [(b"", False), (b"failed to create fsnotify watcher: no", True)])
def test_a_pod_that_is_gone_before_the_last_reading(hookrun, make_chart, proxy, complaint, warns):
    follow = stop_following(complaint)
    proxy.rule = lambda request: follow(request) or (answer(404) if is_log(request) else None)
    chart = make_chart(hook_pod("brief", run_ms=1500, log="hello"))
    stderr = hookrun("install", chart, "--kubeconfig", proxy.kubeconfig).stderr
    assert logged(stderr, "brief/main") == ["hello"] and ("is incomplete" in stderr) == warns


def test_a_log_that_is_not_there_yet_is_asked_for_again(hookrun, make_chart, proxy):
    proxy.rule = first(1, is_log, answer(400))
    chart = make_chart(hook_pod("early", run_ms=1500, log="hello"))
    assert logged(hookrun("install", chart, "--kubeconfig", proxy.kubeconfig).stderr, "early/main") == ["hello"]


def test_a_log_that_cannot_be_read_costs_only_a_warning(hookrun, make_chart, proxy, limited_kubeconfig):
    chart = make_chart(hook_pod("a", log="hello"), hook_pod("b", log="hello"))
    stderr = hookrun("install", "one", chart, "--kubeconfig", limited_kubeconfig(allow("secrets leases pods"))).stderr
    assert stderr.count("you may not get pods/log") == 1
    proxy.rule = lambda request: answer(404) if is_log(request) else None
    assert "the log of Pod/a is incomplete" in hookrun("install", "two", chart, "--kubeconfig", proxy.kubeconfig).stderr


def test_secrets_and_control_characters_are_harmless(hookrun, namespace, make_chart, tmp_path):
    key = "-----BEGIN KEY-----\nMIIEvQIBADANBg\n-----END KEY-----\n"
    encoded = base64.b64encode(b"hunter2!").decode()
    log = f"password hunter2! or {encoded}\n{key}port 5432\n\x1b[2Jwiped\x07"
    chart = make_chart(secret("db", password="hunter2!", key=key, port="5432"), hook_pod("leak", log=log, exit_code=1))
    stderr = hookrun.fails("install", chart, "--events", "e")
    assert logged(stderr, "leak/main")[:5] == ["password *** or ***", "***", "***", "***", "port 5432"]
    for text in (stderr, (tmp_path / "e").read_text(), hookrun("logs", "app").stdout):
        assert "wiped" in text
        assert not any(part in text for part in ("hunter2", encoded, "MIIEvQ", "\x1b", "\\u001b", "\x07"))


@pytest.mark.parametrize("mode, shown", [("live", ["good", "bad"]), ("failed", ["bad"]), ("none", [])])
def test_hook_logs_flag(hookrun, make_chart, proxy, mode, shown):
    chart = make_chart(hook_pod("good", weight=1, log="said good"),
                       hook_pod("bad", weight=2, log="said bad", exit_code=4))
    stderr = hookrun.fails("install", chart, f"--hook-logs={mode}", "--kubeconfig", proxy.kubeconfig)
    assert [name for name in ("good", "bad") if logged(stderr, f"{name}/main")] == shown
    error = stderr.partition("Error: ")[2]
    assert "Pod/bad" in error and "code 4" in error
    assert ("| said bad" in error) == any(map(is_log, proxy.requests)) == (mode != "none")


def test_only_the_end_of_a_long_log_is_kept(hookrun, namespace, make_chart):
    lines = [f"{index} {'x' * 100}" for index in range(1500)]
    chart = make_chart(hook_pod("long", log="\n".join(lines), exit_code=1))
    stderr = hookrun.fails("install", chart, "--hook-logs=failed")
    shown = logged(stderr, "long/main")
    assert 400 < len(shown) < 700 and shown == lines[-len(shown):]
    assert f"the first {len(lines) - len(shown)} lines" in stderr
    assert re.findall(r"\| (.*)", stderr.partition("Error: ")[2]) == lines[-10:]


def test_each_container_has_its_prefix(hookrun, namespace, make_chart, tmp_path):
    setup = {"initContainers": [{"name": "setup", "image": "busybox"}]}
    hookrun("install", make_chart(hook_pod("two", log="hello", spec=setup)), "--events", "e")
    lines = select(read_events(tmp_path / "e"), "HookLog", name="two", pod="two", attempt=1, line="hello")
    assert sorted(line["container"] for line in lines) == ["main", "setup"]


def container(name, command, **fields):
    return {"name": name, "image": "busybox:latest", "imagePullPolicy": "Never", "command": ["sh", "-c", command],
            **fields}


@pytest.mark.real_node
class TestOnARealNode:
    def test_live_logs(self, hookrun, program, namespace, make_chart):
        sidecar = container("proxy", "echo listening; sleep 600", restartPolicy="Always")
        spec = {"initContainers": [container("setup", "echo prepared"), sidecar]}
        chart = make_chart(hook_job("work", command="echo begun; sleep 2; seq 3000; printf unfinished", spec=spec))
        running = hookrun.start("install", chart)
        running.wait_for("work/main | begun")
        assert "work/main | 1\n" not in running.stderr
        stderr = running.wait().stderr
        assert logged(stderr, "work/setup") == ["prepared"] and logged(stderr, "work/proxy") == ["listening"]
        # On a busy machine containerd itself drops the end of what a container wrote just before it exited.
        stored = program("kubectl")("logs", "-n", namespace, "job/work", "-c", "main").stdout.splitlines()
        assert stored[:2] == ["begun", "1"]
        assert logged(stderr, "work/main") == stored

    def test_a_stopped_sidecar_is_not_blamed(self, hookrun, namespace, make_chart):
        sidecar = container("proxy", "trap 'exit 143' TERM; echo listening; sleep 600 & wait", restartPolicy="Always")
        chart = make_chart(hook_job("work", command="echo no such table; exit 1", spec={"initContainers": [sidecar]}))
        error = hookrun.fails("install", chart).partition("Error: ")[2]
        assert "container main failed with exit code 1" in error and "| no such table" in error
        assert "proxy" not in error

    def test_the_log_of_a_job_whose_pod_was_deleted(self, hookrun, api, make_chart):
        chart = make_chart(hook_job("flaky", restart="OnFailure", backoff_limit=1,
                                    command="echo run $(cat /proc/sys/kernel/random/uuid); sleep 1; exit 5"))
        progress, _, error = hookrun.fails("install", chart).partition("Error: ")
        runs = logged(progress, "flaky/main") + logged(progress, "flaky/main#2")
        assert runs and len(set(runs)) == len(runs)
        assert "BackoffLimitExceeded" in error and "code 5" in error and "| run " in error
        eventually(lambda: not api.names("Pod"))
        assert runs[0] in hookrun("logs", "app").stdout

    def test_a_restart_is_a_new_attempt(self, hookrun, namespace, make_chart):
        task = hook_pod("again", restart="OnFailure", spec={"volumes": [{"name": "state", "emptyDir": {}}]},
                        command="if [ -e /state/ran ]; then echo second; else touch /state/ran; echo first; exit 1; fi")
        task["spec"]["containers"][0]["volumeMounts"] = [{"name": "state", "mountPath": "/state"}]
        stderr = hookrun("install", make_chart(task)).stderr
        assert (logged(stderr, "again/main"), logged(stderr, "again/main#2")) == (["first"], ["second"])

    def test_a_container_that_never_ends_does_not_hold_up_the_error(self, hookrun, namespace, make_chart):
        spec = {"containers": [container("main", "echo done"), container("proxy", "echo alive; sleep 600")]}
        running = hookrun.start("install", make_chart(hook_pod("mesh", spec=spec)), "--hook-timeout", "8s")
        stderr = running.wait(status=1, timeout=30).stderr
        assert logged(stderr, "mesh/main") == ["done"] and "alive" in logged(stderr, "mesh/proxy")

    def test_a_crashing_workload_shows_its_last_lines(self, hookrun, namespace, make_chart):
        main = container("main", "echo cannot reach the database; exit 2", readinessProbe={"tcpSocket": {"port": 80}})
        chart = make_chart(deployment("web", spec={"containers": [main]}))
        error = hookrun.fails("install", chart, "--wait", "--fail-fast").partition("Error: ")[2]
        assert "code 2" in error and "| cannot reach the database" in error

    @pytest.mark.parametrize("spec, cause", [
        ({"containers": [container("main", "true", image="absent:1")]}, "ErrImageNeverPull"),
        ({"containers": [container("main", "true", image="localhost:1/absent", imagePullPolicy="Always")]},
         "localhost:1"),
        ({"containers": [container("main", "true", envFrom=[{"secretRef": {"name": "db"}}])]}, 'secret "db" not found'),
        ({"containers": [container("main", "true", volumeMounts=[{"name": "tls", "mountPath": "/tls"}])],
          "volumes": [{"name": "tls", "secret": {"secretName": "tls"}}]}, 'secret "tls" not found'),
        ({"serviceAccountName": "nobody"}, 'serviceaccount "nobody" not found'),
    ])
    def test_causes(self, hookrun, api, make_chart, spec, cause):
        stderr = hookrun.fails("install", make_chart(hook_job("stuck", spec=spec)), "--stuck-timeout", "1s", timeout=60)
        assert cause in stderr.partition("Error: ")[2]
        assert api.get("Job", "stuck")["spec"]["suspend"]
