"""Runs judge_readiness.py on the labelled custom resources."""
import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def test_verdicts_meet_the_targets():
    program = os.environ.get("HOOKRUN", ROOT / "build" / "hookrun")
    command = [HERE / "judge_readiness.py", program, ROOT.parent / "shared" / "readiness", "--verbose"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
