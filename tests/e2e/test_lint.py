"""hookrun lint reports what Helm reports, and mistakes in hooks besides."""
import pytest

from support.charts import annotate, config_map, hook_job, needing, resource, write_chart

KEPT = annotate(config_map("a"), {"helm.sh/resource-policy": "keep"})
NAMES = [("Service", "1a"), ("Service", "a" * 64), ("Pod", "A"), ("Namespace", "a.b"), ("Namespace", "A"),
         ("Role", "a/b%"), ("Role", ".."), ("Role", "system:reader"), ("CertificateSigningRequest", "A")]

CHARTS = {
    "clean": dict(icon="https://example.com/a.png", values={}, files={"templates/a.yaml": config_map("a")}),
    "metadata": dict(apiVersion=None, version=1.0, appVersion=2, type="application", icon="x", sources=["x"], extra=1,
                     maintainers=[{"email": "a"}], dependencies=[{"name": "a"}]),
    "email": dict(version="v1.2", maintainers=[{"name": "a", "email": "a"}]),
    "url": dict(version="x", maintainers=[{"name": "a", "email": "a@example.com", "url": "a b"}]),
    "repeated": dict(files={"Chart.yaml": "apiVersion: v2\nversion: 1.0.0\nname: a\nname: b\n"}),
    "nameless": dict(files={"Chart.yaml": "apiVersion: v4\nmaintainers: [null]", "templates/a.yaml": ""}),
    "names": dict(files={"templates/a.yaml": [resource("v1", kind, name) for kind, name in NAMES]}),
    "objects": dict(files={
        "templates/a.yaml": [resource("extensions/v1beta1", "Deployment", "a"), resource("v1", "Endpoints", "a")],
        "templates/b.yaml": " kind: Role\n", "templates/c.json": "{}",
        "templates/d.yaml": resource("v1", "List", "a", items=[KEPT]), "templates/e.yml": "a: [\n"}),
    "demands": dict(files={"templates/a.yaml": '# {{ required "a" .Values.a }}{{ fail "b" }}', "crds": ""}),
    "syntax": dict(files={"templates/a.yaml": "{{ nothing }}"}),
    "schema": dict(values={}, files={"values.schema.json": '{"required": ["a"]}', "templates/a.yaml": ""}),
    "indented": dict(files={"templates/a.yaml": "#\n---\n kind: Role\n metadata: {name: a}\n",
                            "crds/a.yaml": " apiVersion: apiextensions.k8s.io/v1\n kind: CustomResourceDefinition"}),
    "crds": dict(files={"crds/a.yaml": config_map("a"), "crds/b.yaml": "a: [\n", "templates": ""}),
}


def outcome(run, *arguments):
    result = run("lint", *arguments, status=None)
    return result.returncode, result.stdout, result.stderr.partition("Error: ")[2]


@pytest.mark.parametrize("flags", [[], ["--quiet", "--strict", "--kube-version", "1.20", "--set", "a=1"]], ids=" ".join)
def test_helms_rules(hookrun, helm, make_chart, flags):
    charts = [make_chart(name=name, **options) for name, options in CHARTS.items()]
    assert outcome(hookrun, *charts, *flags) == outcome(helm, *charts, *flags)


def test_the_addresses_of_maintainers(hookrun, helm, make_chart):
    addresses = {"email": ["a+b@c.de", "a@b.c.", "a@b", "a@b.c1", "<a@b.c>", "a[bot]@b.c", "a..b@c.de"],
                 "url": ["a.com:80", "https://a.b/é", "ssh://a.b", "http://", "https://a:x/", "git@a.b:c/d", "/a.b"]}
    charts = [make_chart(name=f"{key}{index}", maintainers=[{"name": "a", key: address}])
              for key in addresses for index, address in enumerate(addresses[key])]
    assert outcome(hookrun, *charts, "--quiet") == outcome(helm, *charts, "--quiet")


def test_subcharts(hookrun, helm, make_chart):
    chart = make_chart(dependencies=[{"name": "absent"}])
    write_chart(chart / "charts" / "undeclared", [config_map("A")])
    assert outcome(hookrun, chart, "--with-subcharts") == outcome(helm, chart, "--with-subcharts")


def test_links_back_to_the_chart_end_the_search_for_subcharts(hookrun, make_chart):
    chart = make_chart(config_map("a"))
    (chart / "charts").mkdir()
    for name in "ab":
        (chart / "charts" / name).symlink_to(chart)
    assert "3 chart(s) failed" in hookrun.fails("lint", chart, "--with-subcharts")


def test_a_clean_chart_in_the_current_folder_is_quiet(hookrun, make_chart):
    chart = make_chart(hook_job("a", "pre-install, test-success", weight="+5", delete=""),
                       hook_job("b", delete="Hook-Failed"))
    assert hookrun("lint", "--quiet", "--strict", cwd=chart).stdout == ""


@pytest.mark.parametrize("job, complaint", [
    (hook_job("a", "pre-instal"), '"pre-instal", so it is left out of the release: did you mean "pre-install"?'),
    (hook_job("a", "pre-install,"), "use one of pre-install, post-install"),
    (hook_job("a", delete="hook-succeded"), 'did you mean "hook-succeeded"?'),
    (annotate(hook_job("a"), {"helm.sh/hook-output-log-policy": "failed"}), 'unknown log policy "failed"'),
    (hook_job("a", weight="1.5"), 'hook weight "1.5", which is not an integer'),
])
def test_hook_mistakes(hookrun, make_chart, job, complaint):
    report = hookrun("lint", make_chart(job), status=1).stdout
    assert "[ERROR] templates/0000-job.yaml: Job/a has the " in report and complaint in report


@pytest.mark.parametrize("name", ["Chart.yaml", "values.yaml"])
def test_broken_yaml_is_located(hookrun, make_chart, name):
    report = hookrun("lint", make_chart(files={name: "a:\n\tb: 1\n"}), status=1).stdout
    assert f"[ERROR] {name}: unable to parse YAML" in report and f"{name}:2:1" in report


def test_no_chart(hookrun, tmp_path):
    report = hookrun("lint", tmp_path, "none.tgz", status=1)
    assert "Chart.yaml file is missing" in report.stdout and "2 chart(s) failed" in report.stderr


@pytest.mark.parametrize("objects, line", [
    ([annotate(config_map("a"), {"hookrun/wiat": "false"})],
     "[WARNING] templates/0000-configmap.yaml: ConfigMap/a has the unknown annotation hookrun/wiat; did you mean "
     "hookrun/wait?"),
    ([annotate(config_map("a"), {"hookrun/once-per": "1"})], "does nothing except on a hook"),
    ([{**hook_job("a"), "spec": {"template": {"metadata": {"annotations": {"hookrun/needs": "Secret/b"}}}}}],
     "has hookrun/needs on its pods"),
    ([needing(hook_job("a", "post-delete"), "ConfigMap/b"), config_map("b")], "cannot be met"),
    ([config_map("a", x="1"), config_map("a", x="2")],
     "app/templates/0001-configmap.yaml wins over app/templates/0000-configmap.yaml")])
def test_what_would_not_do_as_it_says_is_a_warning(hookrun, make_chart, objects, line):
    chart = make_chart(*objects)
    assert hookrun("lint", chart).stdout.count(line) == 1
    hookrun("lint", chart, "--strict", status=1)


@pytest.mark.parametrize("event", ["post-install", "pre-upgrade", "post-rollback", "pre-delete", "test", "on-failure"])
def test_the_order_of_needs_is_checked_for_every_operation(hookrun, make_chart, event):
    chart = make_chart(needing(hook_job("a", event), "Job/b"), hook_job("b", event, 1), config_map("c"))
    assert hookrun("lint", chart, status=1).stdout.count("against the order of hooks") == 1


def test_sound_needs_pass_and_one_outside_the_chart_is_noted(hookrun, make_chart):
    kept = annotate(config_map("kept"), {"helm.sh/resource-policy": "keep"})
    chart = make_chart(needing(hook_job("a"), "chart:db, ConfigMap/kepd"), kept, kept,
                       needing(hook_job("b", "post-delete"), "ConfigMap/kept"), values={"db": {"enabled": False}},
                       dependencies=[{"name": "db", "version": "0.1.0", "condition": "db.enabled"}])
    write_chart(chart / "charts/db", [config_map("db")])
    report = hookrun("lint", "--strict", chart).stdout
    assert "[INFO] templates/0000-job.yaml: Job/a needs ConfigMap/kepd" in report and "is ConfigMap/kept" in report


def test_a_subchart_may_need_its_sibling(hookrun, make_chart):
    chart = make_chart(dependencies=[{"name": name, "version": "0.1.0"} for name in ("api", "db")])
    write_chart(chart / "charts/api", [needing(hook_job("migrate"), "chart:db")])
    write_chart(chart / "charts/db", [config_map("db")])
    hookrun("lint", "--with-subcharts", chart)
    assert "no such subchart" in hookrun("lint", chart / "charts/api", status=1).stdout
    write_chart(chart / "charts/db", [needing(config_map("db"), "Job/migrate")])
    assert "makes a cycle" in hookrun("lint", chart, status=1).stdout


def test_helm_2s_crd_install_is_sent_to_crds(hookrun, make_chart):
    assert "to crds/" in hookrun("lint", make_chart(hook_job("a", "crd-install")), status=1).stdout
