"""Set up a checkout in .venv, then do one thing there. Needs only Python 3.11 or later.

    python3 run.py lab        open the notebooks in JupyterLab
    python3 run.py app        open them with the code hidden
    python3 run.py test       run the tests, the notebooks included
    python3 run.py refresh    re-execute the notebooks and strip their widget state

Further arguments go to the server or pytest, or name the notebooks to refresh.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {
    "lab": (".", ["-m", "rpgrules", "lab", "notebooks"]),
    "app": (".[app]", ["-m", "rpgrules", "app", "notebooks"]),
    "test": (".[test]", ["-m", "pytest"]),
    "refresh": (".[test]", ["tools/refresh.py"]),
}


def install(target: str) -> None:
    """Install the package, unless this pyproject.toml was installed before."""
    stamp = VENV / f"installed{target}"
    project = (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print("Setting up in .venv. The first time takes a few minutes.", flush=True)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-e", target], cwd=ROOT):
        sys.exit("The set-up failed: see pip's message above.")
    stamp.write_bytes(project)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before pip can check)
        sys.exit("rpgrules needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    target, command = TASKS[sys.argv[1]]
    install(target)
    try:
        return subprocess.call([PYTHON, *command, *sys.argv[2:]], cwd=ROOT)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
