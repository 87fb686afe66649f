"""What a reviewer gets from hookrun plan: hook changes, conflicts, data at risk, Markdown and drawings."""
import re

from support.charts import annotate, claim, config_map, deployment, hook, hook_job, secret, service, stateful_set

HOSTILE = 'a"]\\N</summary>```<b>`x`&#35;\x1b[2J'


def role(name):
    return {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": name}}


def test_hooks_are_compared_with_the_last_revision(hookrun, make_chart, api):
    def version(command, password, *others):
        unnamed = hook_job("seed", "post-upgrade")
        unnamed["metadata"]["generateName"] = unnamed["metadata"].pop("name") + "-"
        return make_chart(config_map("settings"), hook_job("migrate", "pre-upgrade", command=command), unnamed,
                          hook(secret("login", password=password), "pre-upgrade"), *others)

    old = version("true", "old-password", hook_job("retired", "pre-delete"))
    hookrun("install", old)
    same = hookrun("plan", old, "-o", "json").json()
    assert (same["hooksChanged"], same["hooks"], same["warnings"], same["refusals"]) == (False, [], [], [])

    new = version("DROP TABLE users", "new-password", hook_job("check", "test"))
    plan = hookrun("plan", new, "-o", "json", "--exit-code").json()
    assert plan["hooksChanged"] and not plan["changes"]
    assert {each["name"]: each["change"] for each in plan["hooks"]} == {
        "migrate": "changed", "login": "changed", "check": "new", "retired": "gone"}
    text = hookrun("plan", new).stdout
    assert re.search(r"==> hook changed: Job/migrate\n[^=]*\n\+ +- DROP TABLE users\n", text)
    assert "Hooks: 1 new, 2 changed, 1 gone.\nOnly hooks change: " in text and "-password" not in text


def test_a_conflict_shows_its_diff_and_manager(hookrun, program, make_chart, namespace, tmp_path):
    chart = make_chart(config_map("shared", a="ours"))
    hookrun("install", chart)
    program("kubectl")("-n", namespace, "patch", "configmap", "shared", "-p", '{"data": {"a": "theirs"}}',
                       "--field-manager", "night-shift")
    for flags, status in [([], 1), (["--exit-code"], 2), (["--exit-code", "--out", "app.plan"], 1)]:
        result = hookrun("plan", chart, *flags, status=status)
        assert "-  a: theirs\n+  a: ours\n" in result.stdout and "night-shift" in result.stderr
        assert ("Error:" in result.stderr) == (status == 1)
    assert not (tmp_path / "app.plan").exists()
    assert "night-shift" in hookrun("plan", chart, "-o", "markdown", status=1).stdout.split("#### Steps")[0]
    hookrun("plan", make_chart(config_map("shared", a="ours"), config_map("Bad Name")), "--exit-code", status=1)


def test_data_at_risk_is_marked_and_warned_of(hookrun, make_chart, api):
    hookrun("install", make_chart(claim("data")), "--wait")
    chart = make_chart(annotate(config_map("settings"), {"hookrun/wiat": "false"}))
    result = hookrun("plan", chart, "--out", "app.plan")
    assert "delete PersistentVolumeClaim/data  DESTROYS DATA: a claim of 1Gi" in result.stdout
    assert "destroys data" in result.stderr
    plan = hookrun("plan", chart, "-o", "json").json()
    assert plan["phases"][-1]["steps"][0]["destroys"].startswith("a claim of 1Gi")
    assert ["hookrun/wiat" in plan["warnings"][0], "destroys data" in plan["warnings"][1]] == [True, True]
    assert "**1 step destroys data.**" in hookrun("plan", chart, "-o", "markdown").stdout
    assert "(refused)" in hookrun("plan", chart, "--protect-data", status=1).stdout
    assert "destroys data" in hookrun.fails("apply", "app.plan", env={"HOOKRUN_PROTECT_DATA": "1"})
    assert "deletionTimestamp" not in api.get("PersistentVolumeClaim", "data")["metadata"]


def outside_fences(markdown):
    return re.sub(r"^(`{3,})\w*\n.*?^\1$", "", markdown, flags=re.M | re.S)


def test_markdown_is_bounded_and_keeps_text_as_text(hookrun, make_chart, api):
    large = config_map("a-large", text="".join(f"line {number} ✓\n" for number in range(9000)))
    small = [config_map("small", text=f"```\n</details>\n{HOSTILE} new-password"), secret("login", key="new-password"),
             annotate(role(HOSTILE.replace("/", "")), {"hookrun/wiat": "false"})]
    text = hookrun("plan", make_chart(large, *small), "-o", "markdown").stdout
    assert 30000 < len(text) <= 60000 and text.count("Cut short") == 1
    assert text.index("4 to create") < text.index("#### Warnings") < text.index("#### Steps") < text.index("<details>")
    assert "new-password" not in text and "\x1b" not in text
    assert re.findall("<[^>]*>", outside_fences(text)) == ["<details>", "<summary>", "</summary>", "</details>"] * 4

    many = [config_map(f"map-{number}", text="x\n" * 300) for number in range(90)]
    text = hookrun("plan", make_chart(*many, name="many"), "-o", "markdown").stdout
    assert len(text) <= 60000
    assert text.count("</details>") + int(re.search(r"Left out for length: (\d+)", text)[1]) == 90


def test_drawings_fold_objects_and_show_needs(hookrun, make_chart, api):
    migrate = annotate(hook_job("migrate"), {"hookrun/needs": "StatefulSet/db,ConfigMap/outside"})
    chart = make_chart(*[config_map(f"map-{number}") for number in range(5)], stateful_set("db"), service("db"),
                       deployment("web"), deployment("worker"), migrate, hook_job("tell", "on-failure"))
    text = hookrun("plan", chart, "-o", "mermaid", "--wait").stdout
    nodes = dict(re.findall(r'^ +(n\d+)\["(.*)"\]$', text, re.M))
    edges = [(nodes[start], arrow, nodes[end]) for start, arrow, end in re.findall(r"(n\d+) (.*>.*) (n\d+)", text)]
    maps, apps = "create 5 ConfigMap objects", "create Deployment/web<br>create Deployment/worker"
    assert set(edges) >= {("create Service/db", "-->", "create StatefulSet/db"),
                          ("create StatefulSet/db", "==>|needed by|", "run Job/migrate"),
                          ("wait ConfigMap/outside", "==>|needed by|", "run Job/migrate"),
                          ("run Job/migrate", "-->", maps), (maps, "-->", apps), (apps, "-->", "wait 9 objects"),
                          ("wait 9 objects", "-.->|on any failure|", "run Job/tell")}
    assert len(nodes) == len(edges) == 8
    drawn = hookrun("plan", chart, "-o", "dot", "--wait").stdout
    assert re.findall(r"(n\d+) -> (n\d+)", drawn) == re.findall(r"(n\d+) .*>.* (n\d+)", text)

    chart = make_chart(role(HOSTILE.replace("/", "")), name="hostile")
    assert re.search(r'n0\["create Role/a(\w|#\d+;)+"\]\n', hookrun("plan", chart, "-o", "mermaid").stdout)
    assert re.search(r'label="create Role/a(\w|&#\d+;|\\\\)+"\];\n', hookrun("plan", chart, "-o", "dot").stdout)
