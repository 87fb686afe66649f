"""Runs hookrun and Helm. A crash or a sanitizer's report fails the test, whatever it expected."""
import json
import re
import shlex
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from . import eventually

SANITIZER_STATUS = 99
SANITIZER_REPORT = re.compile(r"ERROR: \w+Sanitizer|\.[ch]:\d+:\d+: runtime error: ")
CRASHES = {-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGBUS, -signal.SIGILL, -signal.SIGFPE, SANITIZER_STATUS}
TIMEOUT = 180


@dataclass(repr=False)
class Result:
    command: str
    returncode: int
    stdout: str
    stderr: str

    def __repr__(self):
        return f"$ {self.command}\n{self.stdout[-4000:]}{self.stderr[-8000:]}[exit {self.returncode}]"

    def json(self):
        return json.loads(self.stdout)

    def documents(self):
        return [document for document in yaml.safe_load_all(self.stdout) if document is not None]


class Running:
    """A program that was started. Its output goes to files, so it never blocks and can be read at any time."""

    def __init__(self, words, scratch, input="", **options):
        self.command = shlex.join(words)
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        (self.folder / "in").write_bytes(input.encode() if isinstance(input, str) else input)
        with open(self.folder / "in") as stdin, open(self.folder / "out", "w") as stdout, \
                open(self.folder / "err", "w") as stderr:
            self.process = subprocess.Popen(words, **{"stdin": stdin, "stdout": stdout, "stderr": stderr, **options})

    @property
    def stdout(self):
        return (self.folder / "out").read_bytes().decode(errors="surrogateescape")

    @property
    def stderr(self):
        return (self.folder / "err").read_bytes().decode(errors="replace")

    def is_running(self):
        return self.process.poll() is None

    def signal(self, number):
        self.process.send_signal(number)

    def kill(self):
        self.process.kill()
        return self.wait(status=None)

    def wait_for(self, text, timeout=60):
        """Waits until `text` is on its standard error."""
        eventually(lambda: text in self.stderr or not self.is_running(), timeout)
        assert text in self.stderr, f"{self.command} ended without saying {text!r}:\n{self.stderr}"

    def wait(self, status=0, timeout=TIMEOUT):
        """Waits for its end, and checks the exit status unless `status` is None."""
        try:
            self.process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"still running after {timeout} s:\n{self.kill()}") from None
        result = Result(self.command, self.process.returncode, self.stdout, self.stderr)
        if result.returncode in CRASHES or SANITIZER_REPORT.search(result.stderr):
            raise AssertionError(f"crashed:\n{result}")
        if status not in (None, result.returncode):
            raise AssertionError(f"expected exit {status}:\n{result}")
        return result


class Program:
    """Keywords: `input`, `env` (on top of the test's; None unsets), and those of subprocess.Popen, such as `cwd`."""

    def __init__(self, path, environment, folder, scratch):
        self.path, self.environment, self.folder, self.scratch = str(path), environment, folder, scratch
        self.started = []

    @property
    def is_static(self):
        with open(self.path, "rb") as program:
            head = program.read(4096)
        return head.startswith(b"\x7fELF") and b"/ld-" not in head

    def start(self, *arguments, env=None, **options):
        merged = {name: str(value) for name, value in {**self.environment, **(env or {})}.items() if value is not None}
        options.setdefault("cwd", self.folder)
        running = Running([self.path, *map(str, arguments)], self.scratch, env=merged, **options)
        self.started.append(running)
        return running

    def __call__(self, *arguments, status=0, timeout=TIMEOUT, **options):
        """Runs it to its end. It must exit with `status`; None accepts any."""
        return self.start(*arguments, **options).wait(status, timeout)

    def fails(self, *arguments, **options):
        """Runs it, expects exit status 1, and returns its standard error."""
        return self(*arguments, status=1, **options).stderr

    def close(self):
        for running in self.started:
            running.process.kill()
        for running in self.started:
            running.wait(status=None)
