"""Where the values of Secrets could be shown, and are not."""
import base64
import json

import pytest

from support.charts import config_map, hook, hook_pod, resource, secret


@pytest.mark.parametrize("flags", [["--dry-run=client"], ["--dry-run=server", "-o", "json"]], ids=["client", "server"])
def test_hide_secret_leaves_out_hooks_and_items_of_lists(hookrun, namespace, make_chart, flags):
    def listing(kind, *items):
        return {"apiVersion": "v1", "kind": kind, "metadata": {"name": "list"}, "items": list(items)}

    chart = make_chart(
        hook(secret("early", key="hunter2")), hook(listing("List", secret("listed-early", key="hunter2"))),
        listing("List", config_map("shown", key="visible"), listing("List", secret("nested", key="hunter2"))),
        listing("SecretList", {"metadata": {"name": "bare"}, "stringData": {"key": "hunter2"}}),
        hook_pod("user", weight=1, spec={"volumes": [{"name": "v", "secret": {"secretName": "early"}}]}))
    assert hookrun("install", chart, *flags).stdout.count("hunter2") == 4
    result = hookrun("install", chart, *flags, "--hide-secret")
    manifests = result.stdout if "json" not in flags else json.dumps([result.json()[k] for k in ("manifest", "hooks")])
    assert "hunter2" not in manifests + result.stderr and "visible" in manifests
    assert manifests.count("# HIDDEN: The Secret output has been suppressed") == 4


def test_credentials_inside_a_value_are_masked_in_logs(hookrun, namespace, make_chart):
    login = base64.b64encode(b"robot:in-the-auth").decode()
    registry = resource("v1", "Secret", "registry", type="kubernetes.io/dockerconfigjson",
                        stringData={".dockerconfigjson": json.dumps({"auths": {"example.com": {"auth": login}}})})
    chart = make_chart(secret("db", url="postgres://shopper:in-the%2Furl@db/x"), registry,
                       hook_pod("talk", "post-install", log=f"shopper in-the/url in-the-auth {login} example.com"))
    assert "shopper *** *** *** example.com" in hookrun("install", chart).stderr
    assert "shopper *** *** *** example.com" in hookrun("logs", "app").stdout


@pytest.mark.parametrize("found", ['(lookup "v1" "Secret" .Release.Namespace "other")',
                                   '(first (lookup "v1" "Secret" .Release.Namespace "").items)'], ids=["one", "list"])
def test_what_lookup_read_from_a_secret_is_masked(hookrun, api, make_chart, found):
    api.create(secret("other", password="first-password"))
    value = "{{ %s.data.password | b64dec }}" % found
    chart = make_chart(config_map("copy", plain=value, url=f"db://u:{value}@db"),
                       hook_pod("talk", "post-install", log=f"using {value}"))
    planned, installed = hookrun("plan", chart).stdout, hookrun("install", chart).stderr
    assert "+  url: db://u:***@db\n" in planned and "using ***" in installed

    api.patch("Secret", "other", {"stringData": {"password": "second-password"}})
    rotated = hookrun("plan", chart).stdout
    assert "-  url: db://u:***@db (before)\n" in rotated
    assert "-password" not in planned + installed + rotated
