"""The programs that hookrun starts, and what it does when the system runs short."""
import os
import signal
from pathlib import Path

import pytest

from support import eventually
from support.charts import config_map
from support.releases import statuses

HANGS = {
    "in a child": "sleep 600 & echo $! $$ >ids; wait",
    "and ignores SIGTERM": "trap '' TERM; sleep 600 & echo $! $$ >ids; wait",
    "after closing its output": "exec >&-; sleep 600 & echo $! $$ >ids; wait",
}


def script(tmp_path, text):
    path = tmp_path / "script"
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def terminate(running, tmp_path, status):
    """Sends SIGTERM once the script has written its processes' ids, and requires all of them to end."""
    ids = eventually(lambda: (tmp_path / "ids").exists() and (tmp_path / "ids").read_text().split())
    running.signal(signal.SIGTERM)
    try:
        result = running.wait(status, timeout=30)
        eventually(lambda: not any(map(is_alive, ids)), timeout=5)
        return result
    finally:
        for process in filter(is_alive, ids):
            os.kill(int(process), signal.SIGKILL)


@pytest.mark.parametrize("how", HANGS)
def test_sigterm_ends_a_post_renderer_that_hangs(hookrun, api, make_chart, tmp_path, how):
    running = hookrun.start("install", make_chart(config_map("one")), "--post-renderer", script(tmp_path, HANGS[how]),
                            start_new_session=True)
    assert "interrupted" in terminate(running, tmp_path, 1).stderr
    assert statuses(api) == api.names("Lease") == []


def test_a_command_that_sigterm_kills_lets_its_post_renderer_clean_up(hookrun, make_chart, tmp_path):
    renderer = script(tmp_path, f"trap 'touch cleaned' TERM; {HANGS['in a child']}")
    running = hookrun.start("template", make_chart(config_map("one")), "--post-renderer", renderer,
                            start_new_session=True)
    terminate(running, tmp_path, -signal.SIGTERM)
    assert (tmp_path / "cleaned").exists()


def plugin_kubeconfig(cluster, tmp_path, text):
    return cluster.write_kubeconfig(tmp_path / "kubeconfig", user={"exec": {
        "apiVersion": "client.authentication.k8s.io/v1", "command": str(script(tmp_path, text)),
        "interactiveMode": "Never"}})


@pytest.mark.parametrize("command, status", [("uninstall", 1), ("history", -signal.SIGTERM)])
def test_sigterm_ends_a_credential_plugin_that_hangs(hookrun, cluster, tmp_path, command, status):
    kubeconfig = plugin_kubeconfig(cluster, tmp_path, HANGS["in a child"])
    terminate(hookrun.start(command, "app", "--kubeconfig", kubeconfig, start_new_session=True), tmp_path, status)


def test_a_program_inherits_only_what_we_were_given(hookrun, namespace, make_chart, tmp_path):
    renderer = script(tmp_path, "ls -l /proc/self/fd >inherited; cat")
    with open(tmp_path / "given", "w") as given:
        hookrun("install", make_chart(config_map("one")), "--post-renderer", renderer, "--events", "events",
                pass_fds=[given.fileno()])
    links = [line.split()[-3:] for line in (tmp_path / "inherited").read_text().splitlines()[1:]]
    assert [target for number, _, target in links if int(number) > 2 and not target.startswith("/proc/")] == [
        str(tmp_path / "given")]


def test_running_out_of_file_descriptors_is_called_that(hookrun, program, api, make_chart):
    chart, errors = make_chart(config_map("one")), []
    for limit in range(5, 40):
        result = program("sh")("-c", f'ulimit -n {limit}; exec "$@"', "sh", hookrun.path, "upgrade", "-i", chart,
                               "--timeout", "2s", "--lock-timeout", "1m", status=None,
                               env={"HOOKRUN_LEASE_DURATION": "1s", "ASAN_OPTIONS": "detect_leaks=0"})
        if result.returncode == 0:
            break
        errors.append(result.stderr.lower())
    assert errors and statuses(api)[-1] == "deployed"
    assert [error for error in errors if "file descriptors" not in error and "too many open files" not in error] == []
