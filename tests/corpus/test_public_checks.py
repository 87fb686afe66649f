"""The check refuses nothing of a public chart that would have worked. CHECK_EVERY_CHART=1 tries them all."""
import os
import re
import tarfile
from contextlib import suppress

import pytest
import yaml

from support import ROOT
from support.api import ApiError

CHARTS = ROOT.parent / "shared" / "charts"
SAMPLE = [("server", "jupyterhub"), ("client", "bitnami-etcd")]
EVERY = [(side, chart.stem) for side in ("server", "client") for chart in sorted(CHARTS.glob("*.tgz"))]
REFUSAL = "so nothing was changed"


def next_version(archive, folder):
    """Charts put their version into the labels of nearly every object."""
    with tarfile.open(archive) as files:
        files.extractall(folder)
    [path] = folder.glob("*/Chart.yaml")
    path.write_text(yaml.safe_dump({**yaml.safe_load(path.read_text()), "version": "99.0.0"}))
    return path.parent


@pytest.fixture
def name(hookrun, api, namespace, chart):
    """Uninstalling leaves CRDs, which the next chart may want to own."""
    name = f"a-{namespace}"  # hooks of one weight run by name, and some charts count on the release's coming first
    yield name
    hookrun("uninstall", name, "--ignore-not-found", "--no-hooks", "--timeout", "20s", status=None)
    rendered = hookrun("template", CHARTS / f"{chart}.tgz", "--include-crds", status=None).stdout
    for each in re.findall(r"^kind: CustomResourceDefinition$.*?^  name: ['\"]?([\w.-]+)", rendered, re.M | re.S):
        with suppress(ApiError):
            api.delete("CustomResourceDefinition", each)


@pytest.mark.parametrize("side, chart", EVERY if "CHECK_EVERY_CHART" in os.environ else SAMPLE)
def test_no_false_refusal(hookrun, name, tmp_path, side, chart):
    def goes_through(command, *words, rehearse=False):
        words = (command, name, *words, f"--server-side={side == 'server'}".lower(), "--timeout", "60s")
        checked = hookrun(*words, *["--dry-run=server"] * rehearse, status=None)
        if REFUSAL in checked.stderr:
            assert hookrun(*words, "--skip-preflight", status=None).returncode != 0, checked
        result = hookrun(*words, status=None) if rehearse and checked.returncode == 0 else checked
        if result.returncode != 0:
            assert "CHECK_EVERY_CHART" in os.environ, result
            pytest.skip(f"{chart}: the {command} fails without the check too: {result.stderr.partition('Error: ')[2]}")

    archive = CHARTS / f"{chart}.tgz"
    goes_through("install", archive, rehearse=True)
    goes_through("upgrade", archive)
    goes_through("upgrade", next_version(archive, tmp_path / "next"))
