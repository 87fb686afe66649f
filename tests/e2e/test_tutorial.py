"""Types the numbered steps of hookrun-tutorial(7) into one shell, and compares what they print with the page.

The test's own cluster and namespace stand in for the sections that start and stop a cluster.
"""
import os
import re
from dataclasses import dataclass, field

from support import ROOT

DURATION = re.compile(r"\b(\d+(\.\d+)?(ms|s|m))+\b")
END = "@@ exit status"


@dataclass
class Command:
    text: str
    shown: list = field(default_factory=list)


def commands_of(page):
    steps = "".join(section for section in page.split("\n.Ss ") if section[0].isdigit())
    commands = []
    for display in re.findall(r"^\.Bd -literal.*?\n(.*?)^\.Ed", steps, re.M | re.S):
        lines = iter(display.replace(r"\&", "").replace(r"\e", "\\").splitlines())
        for line in lines:
            if line.startswith("$ "):
                document = [*iter(lines.__next__, "EOF"), "EOF"] if line.endswith("<<'EOF'") else []
                commands.append(Command("\n".join([line[2:], *document])))
            else:
                commands[-1].shown.append(line)
    return commands


def plain(lines):
    """Without what differs between runs: times, and the widths of columns."""
    return "".join(" ".join(DURATION.sub("1s", line).split()) + "\n" for line in lines if line.strip())


def pattern_of(shown):
    """Three dots stand for any lines if they are alone, and else for a part of their line."""
    return "".join(r"(.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
                   for line in plain(shown).splitlines())


def test_the_tutorial_shows_what_its_commands_print(hookrun, program, api, namespace, tmp_path_factory):
    commands = commands_of((ROOT / "man" / "hookrun-tutorial.7").read_text())
    folder = tmp_path_factory.mktemp("bin")
    (folder / "hookrun").symlink_to(hookrun.path)
    script = ["exec 2>&1", f'kubectl() {{ command kubectl --namespace {namespace} "$@"; }}']
    for command in commands:
        script += [command.text, rf'status=$?; printf "\n{END} $status\n"; (exit $status)']

    path = f"{folder}{os.pathsep}{os.environ['PATH']}"
    printed = program("bash")("-c", "\n".join(script), env={"PATH": path}, timeout=600).stdout
    results = re.findall(rf"(.*?)\n{END} (\d+)\n", printed.replace(namespace, "default"), re.S)
    assert len(results) == len(commands), printed
    for command, following, (output, status) in zip(commands, [*commands[1:], None], results):
        said = f"$ {command.text}\n{output}"
        assert re.fullmatch(pattern_of(command.shown), plain(output.splitlines())), said
        assert status == "0" or following and following.text == "echo $?", said
    assert api.names("Job") == api.names("StatefulSet") == api.names("Secret") == []
