"""What every command shares: help, errors, output streams and shell completion."""
import os
import re
import shlex
from pathlib import Path

import pytest

from support.charts import hook_pod
from support.proxy import hold


def test_version(hookrun):
    ours = re.match(r"hookrun (\d+\.\d+\.\d+) ", hookrun("--version").stdout)[1]
    assert f'BuildInfo{{Version:"v4.2.0+hookrun.{ours}", ' in hookrun("version").stdout
    assert hookrun("version", "--short").stdout == f"v4.2.0+hookrun.{ours}\n"
    assert hookrun("version", "--template", "{{.Version}}+g{{.GitCommit}}").stdout == f"v4.2.0+hookrun.{ours}+g"
    assert "can't evaluate field Nonsense" in hookrun.fails("version", "--template", "{{ .Nonsense }}")
    assert hookrun("version", "-c", "--short").stdout == f"v3.19.0+hookrun.{ours}\n"
    assert hookrun("version", "--client").stdout.startswith(f'version.BuildInfo{{Version:"v3.19.0+hookrun.{ours}", ')


def test_every_command_has_help(hookrun):
    overview = hookrun().stdout
    assert overview == hookrun("help").stdout == hookrun("-h").stdout
    assert "--kube-context NAME" in overview and "__complete" not in overview
    commands = re.findall(r"^  (\w+) ", overview.partition("Commands:")[2].partition("\n\n")[0], re.MULTILINE)
    assert commands == sorted(commands) and "version" in commands
    for command in commands:
        text = hookrun("help", command).stdout
        assert text == hookrun(command, "--help").stdout
        assert f"Usage:\n  hookrun {command} " in text and "(null)" not in text


@pytest.mark.parametrize("arguments, message", [
    ("verison", 'unknown command "verison" for "hookrun"; did you mean "version"?'),
    ("help verison", 'did you mean "version"?'),
    ("version --shrot", "unknown flag: --shrot; did you mean --short?"),
    ("version now", '"hookrun version" accepts no arguments'),
    ("completion", '"hookrun completion" requires 1 argument\n\nUsage:  hookrun completion SHELL [flags]'),
    ("plan web", "give its chart too: `hookrun plan web CHART`"),
    ("plan web ./nowhere", 'path "./nowhere" not found; a chart is a folder'),
    ("plan", "\nAs in:  hookrun plan web ./web"),
    ("upgrade ./web web", "the release's name comes first"),
    ("upgrade web ./web --set a=1 b=2", "each KEY=VALUE needs a --set"),
    ("list --frobnicate", '"hookrun list --help" lists them'),
    ("get web", "one of these comes next: all, hooks, manifest"),
    ("completion powershell", "choose bash, fish or zsh"),
    ("upgrade web ./web --recreate-pods", "--recreate-pods is not supported"),
    ("list -v 6", "--v is not supported"),
    ("\x1b[2J", "unknown command")])
def test_a_mistake_gives_one_error(hookrun, arguments, message):
    result = hookrun(*arguments.split(), status=1)
    assert result.stdout == "" and result.stderr.startswith("Error: ") and result.stderr.count("Error") == 1
    assert message in result.stderr and "\x1b" not in result.stderr


def test_what_a_namespace_or_release_lacks_is_said_with_the_way_on(hookrun, namespace, make_chart):
    chart = make_chart(hook_pod("ping", "test"))
    hookrun("install", chart)
    assert hookrun.fails("status", "op").startswith(
        f'Error: release: not found: namespace {namespace} has no release named "op"; `hookrun list -A`')
    assert "app has no revision 9; its only revision is 1" in hookrun.fails("status", "app", "--revision=9")
    hookrun("upgrade", chart)
    assert "lists those that it has, from 1 to 2" in hookrun.fails("get", "values", "app", "--revision=9")
    assert "app has no test named pong; it has ping" in hookrun("test", "app", "--filter", "name=pong").stderr


def test_a_bad_variable_is_only_a_warning(hookrun):
    assert "ignoring HELM_DEBUG" in hookrun("version", env={"HELM_DEBUG": "sometimes"}).stderr


def test_a_full_disk_is_an_error(hookrun):
    with open("/dev/full", "w") as full:
        assert "no space left" in hookrun.fails("version", stdout=full)


def test_a_reader_that_left_is_no_error(hookrun, program):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        assert hookrun("help", stdout=pipe).stderr == ""
    assert program("sh")("-c", '"$0" help <&- >&-', hookrun.path).stderr == ""


def in_bash(line):
    return f"""source <(hookrun completion bash); COMP_WORDBREAKS=' ='; COMP_LINE={shlex.quote(line)}
               COMP_POINT={len(line)}; _hookrun; printf '%s\\n' "${{COMPREPLY[@]}}" """


def in_fish(line):
    return f"hookrun completion fish | source; complete -C {shlex.quote(line)} | cut -f1 | sed 's/.*=//'"


def in_zsh(line):
    """zsh's own functions run only inside its line editor, so these stand in for them."""
    words = line.split(" ")
    return f"""compdef() {{ }}; _describe() {{ print -rl -- ${{${{${{(P)2}}%%:*}}#*=}} }}
               source <(hookrun completion zsh); words=({shlex.join(words)}); CURRENT={len(words)}
               complete() {{ _hookrun }}; complete"""


@pytest.fixture(params=["bash", "fish", "zsh"])
def complete(request, hookrun, program, environment):
    environment["PATH"] = f"{Path(hookrun.path).parent}:{environment['PATH']}"
    script = {"bash": in_bash, "fish": in_fish, "zsh": in_zsh}[request.param]
    return lambda line: sorted(program(request.param)("-c", script(line)).stdout.split())


def test_completion(complete):
    assert complete("hookrun vers") == complete("hookrun -n x help vers") == ["version"]
    assert complete("hookrun completion ") == ["bash", "fish", "zsh"]
    assert complete("hookrun version --sh") == ["--short"]
    assert complete("hookrun version --color a") == complete("hookrun version --color=a") == ["always", "auto"]
    assert complete("hookrun version ") == complete("hookrun nonsense ") == []


def test_completion_leaves_files_to_the_shell(hookrun):
    assert hookrun("__complete", "--", "version", "--kubeconfig", "").stdout == ":files\n"


def test_completion_knows_release_names(hookrun, helm, make_chart, namespace):
    for name in ("shop", "shop", "shed", "mill"):
        helm("upgrade", "--install", name, make_chart())
    words = ("__complete", "--", "wait", "-n", namespace, "sh")
    assert hookrun(*words, env={"HELM_NAMESPACE": "default"}).stdout == "shed\nshop\n"


def test_completion_gives_up_on_a_silent_cluster(hookrun, proxy):
    proxy.rule = lambda request: hold(60)
    assert hookrun("__complete", "--", "wait", "--kubeconfig", proxy.kubeconfig, "", timeout=30).stdout == ""
    assert proxy.requests
