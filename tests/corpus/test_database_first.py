"""The public postgresql chart as a subchart, a migration that needs it, and an application.

KILL_EVERYWHERE=1 kills the install before and after every one of its writes, rather than at a seeded sample of them.
"""
import os
import random
import shutil

import pytest

from support import ROOT
from support.api import has_condition
from support.charts import deployment, hook_job, needing
from support.releases import SHORT_LEASE, statuses, times_created
from test_recovery import frees_lock, kill_at_write

MOST_WRITES = 20
KILL_POINTS = [(write, cut) for write in range(MOST_WRITES) for cut in ("before", "after")]
if not os.environ.get("KILL_EVERYWHERE"):
    KILL_POINTS = random.Random(15).sample(KILL_POINTS[:32], 4)


@pytest.fixture
def chart(make_chart):
    password = {"volumes": [{"name": "password", "secret": {"secretName": "app-postgresql"}}]}
    migrate = needing(hook_job("migrate", "pre-install,pre-upgrade", spec=password), "chart:postgresql")
    chart = make_chart(migrate, deployment("web", spec=password), dependencies=[{"name": "postgresql", "version": "*"}],
                       values={"postgresql": {"primary": {"podAnnotations": {"lab/start-ms": "300"}}}})
    (chart / "charts").mkdir()
    shutil.copy(ROOT.parent / "shared/charts/bitnami-postgresql.tgz", chart / "charts")
    return chart


@pytest.fixture
def seen(record):
    return record("StatefulSet", "Secret", "Job", "Deployment")


def assert_database_migration_application(seen):
    order = [seen.created("Secret", "app-postgresql"), seen.created("StatefulSet", "app-postgresql"),
             seen.when("StatefulSet", "app-postgresql", lambda item: item["status"].get("readyReplicas") == 1),
             seen.created("Job", "migrate"), seen.when("Job", "migrate", lambda item: has_condition(item, "Complete")),
             seen.created("Deployment", "web")]
    assert order == sorted(order)


def test_they_install_in_order_and_helm_takes_over(hookrun, helm, api, chart, seen):
    hookrun("lint", "--strict", chart)
    hookrun("install", chart)
    assert_database_migration_application(seen)
    helm("upgrade", "app", chart)
    helm("rollback", "app", 1)
    hookrun("upgrade", chart)
    helm("uninstall", "app")
    assert api.names("StatefulSet") == statuses(api) == []


@pytest.mark.parametrize("position, cut", KILL_POINTS)
def test_an_install_killed_at_any_write_keeps_that_order(hookrun, api, environment, chart, proxy, seen, position, cut):
    environment.update(SHORT_LEASE)
    killed = kill_at_write(hookrun, proxy, ("install", chart), position, cut, frees_lock)
    assert not (killed and position == MOST_WRITES - 1), "the install has more writes than are tried"
    if killed:
        hookrun("install", chart)

    assert_database_migration_application(seen)
    assert times_created(seen, "Job", "migrate") == 1 and statuses(api) == ["deployed"] and api.names("Lease") == []
    passwords = {change.object["data"]["postgres-password"] for change in seen.changes("Secret", "app-postgresql")}
    assert len(passwords) == 1
    hookrun("drift", "app", "--exit-code")
