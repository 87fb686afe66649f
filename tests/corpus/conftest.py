"""Gives these tests the fixtures and the support code of the end-to-end tests."""
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS), str(TESTS / "e2e")]

from e2e.conftest import *  # noqa: E402, F401, F403
