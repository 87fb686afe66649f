"""Progress on standard error, as plain lines and on a terminal, and the --events file."""
import fcntl
import os
import re
import struct
import termios
import threading
from contextlib import closing, suppress

import pytest

from support import eventually
from support.charts import config_map, deployment, hook_job, hook_pod, pod, to_bytes
from support.events import read_events, select


class Terminal:
    """A pseudo-terminal that obeys the few sequences of the live view, and fails on any other."""

    def __init__(self, rows, columns):
        self.ours, self.theirs = os.openpty()
        self.output = b""
        self.resize(rows, columns)
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()

    def resize(self, rows, columns):
        fcntl.ioctl(self.theirs, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def read(self):
        with suppress(OSError):
            while data := os.read(self.ours, 1 << 16):
                self.output += data

    def close(self):
        os.close(self.theirs)
        self.reader.join(5)  # a program that a failed test left running still holds it open
        os.close(self.ours)

    def lines(self):
        """All that has been left on it, scrolled away or not."""
        lines, row = [""], 0
        text = self.output.decode(errors="replace").rpartition("\n")[0].replace("\r", "")
        for count, command, other in re.findall(r"\x1b\[(\d*)([ABJKm])|(.)", text, re.DOTALL):
            assert other != "\x1b"
            row += {"A": -int(count or 1), "B": 1}.get(command, other == "\n")
            assert row >= 0
            lines += [""] * (row + 1 - len(lines))
            if command in ("J", "K"):
                lines[row:len(lines) if command == "J" else row + 1] = [""]
            lines[row] += other.strip("\n")
        return lines


@pytest.fixture
def chart(make_chart):
    return make_chart(hook_pod("migrate", run_ms=300, log="one\ntwo"), config_map("settings"),
                      deployment("web", 2, start_ms=300))


def assert_in_order(lines, *patterns):
    rest = iter(lines)
    for pattern in patterns:
        assert any(re.search(pattern, line) for line in rest), f"{pattern!r} is missing from:\n" + "\n".join(lines)


def test_plain_lines(hookrun, namespace, chart):
    result = hookrun("install", chart, "--wait")
    lines = result.stderr.splitlines()
    assert_in_order(lines, f"^Install of app in namespace {namespace}, revision 1$", "pre-install$",
                    "Pod/migrate started", r"migrate/main \| two", "Pod/migrate succeeded in", "pre-install done in",
                    "ConfigMap/settings created", "Deployment/web: ", "Deployment/web ready after", "2 ready$")
    assert re.match(r"Done in .*: pre-install .*, apply .*, wait ", lines[-1])
    assert "(Pod/migrate " in lines[-1] or "(Deployment/web " in lines[-1]
    assert "\x1b" not in result.stderr and result.stdout.startswith("NAME: app")


def test_a_crowd_is_summed_up(hookrun, namespace, make_chart):
    chart = make_chart(*(config_map(f"map-{index}") for index in range(100)))
    stderr = hookrun("install", chart, "--wait").stderr
    assert "100 created" in stderr and len(stderr.splitlines()) < 40
    hookrun("uninstall", "app")
    assert len(re.findall("map-.* created", hookrun("install", chart, "--debug").stderr)) == 100


def test_a_reminder_names_what_is_still_awaited(hookrun, api):
    objects = [*(pod(f"absent-{index}") for index in range(30)), api.create(pod("pull", waiting="ErrImagePull"))]
    running = hookrun.start("wait", "-f", "-", input=to_bytes(objects))
    running.wait_for("and 21 more")
    assert_in_order(running.stderr.splitlines(), r"^ +3\d\.\ds +still waiting for:", r"Pod/pull \(.*ErrImagePull",
                    r"Pod/absent-0 \(")


def test_no_progress_leaves_warnings(hookrun, namespace, chart):
    assert hookrun("install", chart, "--wait", "--progress=none").stderr == ""
    stderr = hookrun("upgrade", chart, "--progress=none", "--events", "/dev/full").stderr
    assert stderr == "Warning: no more events are written to /dev/full: No space left on device\n"


def test_standard_error_that_cannot_be_written_stops_nothing(hookrun, namespace, chart):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as broken, open("/dev/full", "w") as full:
        for stderr in (broken, full):
            assert "STATUS: deployed" in hookrun("upgrade", "--install", chart, "--wait", stderr=stderr).stdout


def test_events(hookrun, namespace, chart, tmp_path):
    hookrun("install", chart, "--wait", "--events", "e", "--progress=none")
    events = read_events(tmp_path / "e")
    assert select(events[:1], "Started", operation="install", release="app", namespace=namespace, revision=1)
    assert events[-1]["type"] == "Completed"
    assert [event["phase"] for event in select(events, "PhaseFinished", result="Succeeded")] == events[0]["phases"]
    assert [event["type"] for event in events if event["type"].startswith("Hook")] == [
        "HookStarted", "HookLog", "HookLog", "HookFinished"]
    assert select(events, "ResourceAction", kind="ConfigMap", name="settings", action="created")

    updates = select(events, "ResourceUpdate", apiVersion="apps/v1", kind="Deployment", namespace=namespace, name="web")
    states = [(update["status"], update["message"]) for update in updates]
    assert all(before != after for before, after in zip(states, states[1:]))
    assert (updates[0]["aggregateStatus"], updates[-1]["aggregateStatus"]) == ("InProgress", "Current")


def test_a_failure_and_its_undoing_end_in_one_last_event(hookrun, namespace, make_chart, tmp_path):
    hookrun("install", make_chart(config_map("settings")))
    chart = make_chart(hook_pod("bad", "pre-upgrade", exit_code=1))
    hookrun.fails("upgrade", chart, "--rollback-on-failure", "--events", "e")
    events = read_events(tmp_path / "e")
    assert [event["operation"] for event in select(events, "Started")] == ["upgrade", "rollback"]
    assert select(events, "ResourceUpdate", name="bad", status="Failed", aggregateStatus="Failed")
    assert events[-1]["type"] == "Aborted" and "Pod/bad" in events[-1]["message"]


def test_an_early_failure_has_its_last_event_too(hookrun, tmp_path):
    hookrun.fails("install", "./no-such-chart", "--events", "e")
    assert [event["type"] for event in read_events(tmp_path / "e")] == ["Aborted"]


@pytest.mark.parametrize("env, done, colored", [({}, "✓", True), ({"NO_COLOR": "1", "LANG": "C"}, r"\+", False)])
def test_the_live_view(hookrun, namespace, chart, env, done, colored):
    with closing(Terminal(24, 100)) as terminal:
        hookrun("install", chart, "--wait", stderr=terminal.theirs, env={"TERM": "xterm", **env})
    patterns = [r"^migrate/main \| one$", r"^migrate/main \| two$", "^Install of app", f"{done} pre-install .* 1 hook",
                f"{done} Pod/migrate", f"{done} apply .* 2 created", f"{done} wait .* 2 ready",
                f"{done} Deployment/web", "^Done in"]
    assert_in_order(terminal.lines(), *patterns)
    assert len(terminal.lines()) == len(patterns), "nothing is left of earlier frames"
    assert bool(re.search(rb"\x1b\[\d+m", terminal.output)) == colored


@pytest.mark.parametrize("rows, columns", [(24, 80), (8, 40), (4, 12)])
def test_the_live_view_fits_the_window(hookrun, api, rows, columns):
    objects = [*(pod(f"absent-{index}") for index in range(500)), api.create(pod("pull", waiting="ErrImagePull"))]
    with closing(Terminal(rows, columns)) as terminal:
        running = hookrun.start("wait", "-f", "-", input=to_bytes(objects), stderr=terminal.theirs)
        eventually(lambda: terminal.output.count(b"\x1b[J") > 3)
        if rows > 4:
            eventually(lambda: any("Pod/pull" in line for line in terminal.lines()))
        running.kill()
    assert len(terminal.lines()) < rows and max(map(len, terminal.lines())) < columns


def test_the_live_view_follows_a_resize(hookrun, namespace):
    with closing(Terminal(24, 30)) as terminal:
        running = hookrun.start("wait", "-f", "-", input=to_bytes(pod("absent")), stderr=terminal.theirs)
        eventually(lambda: terminal.lines()[0].endswith("..."))
        terminal.resize(24, 100)
        eventually(lambda: "does not exist" in terminal.lines()[-1])
        running.kill()
    assert len(terminal.lines()) == 3 and terminal.lines()[0].endswith(namespace)


@pytest.mark.parametrize("env", [{"TERM": "dumb"}, {"CI": "true"}])
def test_a_terminal_that_keeps_everything_gets_plain_lines(hookrun, env):
    with closing(Terminal(24, 80)) as terminal:
        hookrun("wait", "-f", "-", stderr=terminal.theirs, env=env)
    assert b"wait done in" in terminal.output and b"\x1b" not in terminal.output


def test_a_charts_notes_cannot_steer_a_terminal(hookrun, namespace, make_chart):
    notes = "first\r\n\x1b[2Jsecond"
    chart = make_chart(config_map("settings"), files={"templates/NOTES.txt": notes})
    with closing(Terminal(24, 80)) as terminal:
        hookrun("install", chart, stdout=terminal.theirs)
        hookrun("get", "notes", "app", stdout=terminal.theirs)
    assert terminal.output.count(b"NOTES:\r\nfirst\r\n\\x1b[2Jsecond\r\n") == 2
    assert hookrun("get", "notes", "app").stdout == f"NOTES:\n{notes}\n"


@pytest.mark.parametrize("earlier, tally", [([], ""), (["first"], ": 1 of 2 hooks succeeded")])
def test_a_failed_hook_is_told_plainly(hookrun, namespace, make_chart, earlier, tally):
    chart = make_chart(*map(hook_job, earlier), hook_job("migrate", exit_code=1))
    stderr = hookrun.fails("install", chart, "--progress=plain")
    assert re.search(rf"pre-install failed after [\d.]+m?s{tally}\n", stderr)
    assert "pre-install hooks failed: Job/migrate: Job has reached the specified backoff limit: " in stderr
