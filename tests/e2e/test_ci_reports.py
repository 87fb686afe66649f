"""--summary and test --junit, read back by GitHub's own Markdown parser and by an XML parser."""
import signal
from xml.etree import ElementTree

import pytest

from support.charts import config_map, hook, hook_job, hook_pod, resource, secret

MARKUP = "```\n````\n</details><script>alert(1)</script> ]]> &amp; \"a|b\" \x1b[2J \ufffe end"
SHOWN = ["````", '</details><script>alert(1)</script> ]]> &amp; "a|b" \\x1b[2J']


@pytest.fixture
def summary(program, tmp_path):
    """summary() gives the file "summary.md" as the tree of its HTML."""
    def read():
        (tmp_path / "summary.md").read_text(encoding="utf-8", errors="strict")
        html = program("cmark-gfm")("--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough", "summary.md")
        page = ElementTree.fromstring(f"<page>{html.stdout}</page>".replace("\ufffe", ""))
        assert {each.tag for each in page.iter()} <= set("page h2 h3 p pre code table thead tbody tr th td".split())
        return page

    return read


def texts(page, path):
    return ["".join(each.itertext()) for each in page.findall(path)]


def rows(table):
    return [texts(row, "td") for row in table.findall("tbody/tr")]


def test_each_operation_appends_its_summary(hookrun, namespace, make_chart, summary, tmp_path):
    (tmp_path / "summary.md").write_text("Earlier words")
    chart = make_chart(config_map("settings"), hook_pod("migrate", "pre-install,pre-upgrade"))
    commands = [("install", chart), ("upgrade", chart), ("rollback", "app"), ("wait", "app"), ("test", "app"),
                ("plan", chart), ("uninstall", "app")]
    for command in commands:
        hookrun(*command, "--summary", "summary.md", "--progress=none")
    page = summary()
    assert texts(page, "p") == ["Earlier words", "⚠️ 1 warning:", "No phase was run."]
    assert [text.split()[2:4] for text in texts(page, "h2")] == [[name, "succeeded"] for name, _ in commands]
    assert texts(page, "h3")[1] == f"Upgrade of app in namespace {namespace}, revision 2"
    phases, hooks = page.findall("table")[:2]
    assert [(name, result, details) for name, result, _, details in rows(phases)] == [
        ("pre-install", "✅ succeeded", "1 hook"), ("apply", "✅ succeeded", "1 created")]
    (*row, time), = rows(hooks)
    assert row == ["Pod/migrate", "pre-install", "✅ succeeded"] and time.endswith("s")


def test_a_failure_has_its_cause_and_log_as_text(hookrun, namespace, make_chart, summary):
    odd_name = "`a`|<b>*c*_d_~~e~~[f](g)www.example.test"
    objects = [secret("db", password="hunter2!")]
    hookrun("install", make_chart(*objects))
    chart = make_chart(*objects, hook(resource("rbac.authorization.k8s.io/v1", "Role", odd_name), "pre-upgrade", -1),
                       hook_job("migrate", "pre-upgrade", exit_code=3, log=f"as hunter2!\n{MARKUP}"),
                       hook(config_map("typo"), "pre-upgraed"))
    hookrun.fails("upgrade", chart, "--rollback-on-failure", "--summary", "summary.md")
    page = summary()
    assert texts(page, "h2")[0].startswith("❌ hookrun upgrade failed after ")
    cause, warnings = texts(page, "pre")
    assert all(part in cause for part in ["Job/migrate", "| as ***", *SHOWN])
    assert "pre-upgraed" in warnings
    assert [title.split()[0] for title in texts(page, "h3")] == ["Upgrade", "Rollback"]
    phases, hooks, undoing = page.findall("table")
    assert [row[:2] for row in rows(phases)[:2]] == [["pre-upgrade", "❌ failed"], ["apply", "not run"]]
    assert [row[0:3:2] for row in rows(hooks)] == [[f"Role/{odd_name}", "✅ succeeded"], ["Job/migrate", "❌ failed"]]
    assert {row[1] for row in rows(undoing)} == {"✅ succeeded"}


def test_a_secret_that_the_server_quotes_is_masked(hookrun, namespace, make_chart, summary):
    labelled = config_map("settings")
    labelled["metadata"]["labels"] = {"password": "hunter2!"}
    hookrun.fails("install", make_chart(secret("db", password="hunter2!"), labelled), "--summary", "summary.md")
    cause, = texts(summary(), "pre")
    assert "Invalid value" in cause and "hunter2" not in cause


def test_a_failure_before_the_first_phase_is_summarized(hookrun, summary):
    hookrun.fails("install", b"./no\xff<such>\n```".decode(errors="surrogateescape"), "--summary", "summary.md")
    assert "no\\xff<such>\n```" in texts(summary(), "pre")[0]


def test_a_file_that_cannot_be_opened_stops_the_run_and_one_that_fills_up_does_not(hookrun, api, make_chart):
    chart = make_chart(config_map("settings"))
    assert "--summary: opening no/folder" in hookrun.fails("install", chart, "--summary", "no/folder")
    assert not api.get("ConfigMap", "settings")
    assert "--summary: writing /dev/full" in hookrun("install", chart, "--summary", "/dev/full").stderr
    assert "--junit: creating no/folder" in hookrun.fails("test", "app", "--junit", "no/folder")


def read_suite(path):
    """Checks the totals, and gives the cases by name."""
    suite, = root = ElementTree.parse(path).getroot()
    for total, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        assert int(root.get(total)) == int(suite.get(total)) == len(suite.findall(f".//{tag}"))
    return {case.get("name"): case for case in suite}


def outcomes(cases):
    return {name: [part.tag for part in case if part.tag != "system-out"] for name, case in cases.items()}


def test_junit_has_a_case_for_each_test(hookrun, namespace, make_chart, tmp_path):
    long_log = "\n".join(f"line {index} {'x' * 100}" for index in range(1500))
    hookrun("install", make_chart(
        secret("db", password="hunter2!"), hook_pod("first", "test", 1, log=long_log),
        hook_pod("second", "test", 2, exit_code=1, log=f"as hunter2!\n{MARKUP}"), hook_pod("third", "test", 3),
        hook(config_map("other"), "post-install")))
    hookrun.fails("test", "app", "--junit", "junit.xml")
    cases = read_suite(tmp_path / "junit.xml")
    assert outcomes(cases) == {"Pod/first": [], "Pod/second": ["failure"], "Pod/third": ["skipped"]}
    assert cases["Pod/first"].get("classname") == "app" and float(cases["Pod/first"].get("time")) > 0
    first, *_, last = kept = cases["Pod/first"].findtext("system-out").splitlines()
    assert "left out" in first and kept[1].startswith("first/main | line ") and "line 1499 " in last
    assert "Pod/second" in cases["Pod/second"].find("failure").get("message")
    for element in ("failure", "system-out"):
        assert all(part in cases["Pod/second"].findtext(element) for part in ["as ***", "\\ufffe end", *SHOWN])

    hookrun("test", "app", "--junit", "junit.xml", "--filter", "name=third")
    assert outcomes(read_suite(tmp_path / "junit.xml")) == {
        "Pod/first": ["skipped"], "Pod/second": ["skipped"], "Pod/third": []}


def test_junit_shows_a_run_that_could_not_start_or_finish(hookrun, namespace, make_chart, tmp_path):
    hookrun.fails("test", "app", "--junit", "junit.xml")
    assert "release: not found" in read_suite(tmp_path / "junit.xml")["hookrun test"].findtext("error")

    hookrun("install", make_chart(hook_pod("slow", "test", run_ms=600000)))
    running = hookrun.start("test", "app", "--junit", "junit.xml")
    running.wait_for("Pod/slow started")
    running.signal(signal.SIGTERM)
    running.wait(status=1)
    assert outcomes(read_suite(tmp_path / "junit.xml")) == {"Pod/slow": ["error"]}
