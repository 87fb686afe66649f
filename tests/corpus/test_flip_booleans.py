"""A short run of flip_booleans.py."""
import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def test_charts_with_flipped_booleans_render_as_with_helm():
    program = os.environ.get("HOOKRUN", ROOT / "build" / "hookrun")
    command = [HERE / "flip_booleans.py", program, ROOT.parent / "shared" / "charts", "--charts", "12"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
