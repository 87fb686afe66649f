"""What the end-to-end tests share. The fixtures in conftest.py hand most of it out."""
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def eventually(check, timeout=60):
    """Calls `check` until it returns something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        assert time.monotonic() < deadline, f"still not true after {timeout} s"
        time.sleep(0.05)
    return result
