import subprocess
import sys
from pathlib import Path

from tests.helpers import run

ROOT = Path(__file__).parents[1]


def test_a_wheel_runs_the_demo_outside_the_checkout_with_no_torch(tmp_path):
    def call(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    run("pyproject-build", "--outdir", tmp_path, ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    call(sys.executable, "-m", "venv", "bare").check_returncode()
    call("bare/bin/pip", "install", "--no-compile", wheel).check_returncode()

    demo = call("bare/bin/lissom", "demo", "--fast", "--home", "home")
    assert demo.returncode == 0, demo.stderr
    assert "1 fall" in (tmp_path / "home" / "report.html").read_text()
    assert "No module named 'torch'" in call("bare/bin/python", "-c", "import torch").stderr
    lab = call("bare/bin/lissom-lab", "train", "--data", ".", "--into", "models")
    assert "lab extra" in lab.stderr
