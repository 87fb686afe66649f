"""Gives these tests the fixtures and the support code of the end-to-end tests."""
import os
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS), str(TESTS / "e2e")]
os.environ["LAB_WEBHOOKS"] = "off"  # public charts bring webhooks that nothing serves here

from e2e.conftest import *  # noqa: E402, F401, F403
