"""The `rpgrules` command."""

import argparse
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

_PACKAGE = Path(__file__).parent
START_PAGE = "00_start_here.ipynb"


def copy_notebooks(folder: Path) -> None:
    """Copy the notebooks that `folder` lacks. A file already there is never touched."""
    # A wheel carries the notebooks inside the package; a checkout has them beside it.
    source = _PACKAGE / "notebooks"
    source = source if source.is_dir() else _PACKAGE.parent / "notebooks"
    copied = kept = 0
    for notebook in sorted([*source.glob("*.ipynb"), *source.glob("solutions/*.ipynb")]):
        target = folder / notebook.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(target):
            kept += 1
        else:
            shutil.copyfile(notebook, target)
            copied += 1
    print(f"Copied {copied} notebooks to {folder}; left {kept} that were already there.")


def _serve(folder: Path, arguments: list[str]) -> int:
    """Become the server, so that Ctrl-C and every other signal reach it and nothing is left."""
    command = [sys.executable, "-m", *arguments]
    sys.stdout.flush()
    if os.name != "nt":
        os.chdir(folder)
        os.execv(sys.executable, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no exec; the server hears Ctrl-C
    return subprocess.call(command, cwd=folder)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="rpgrules", description="Playtest tabletop RPG rules with exact mathematics."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in {
        "notebooks": "copy the notebooks to a folder",
        "lab": "copy the notebooks to a folder and open JupyterLab there",
        "app": "copy the notebooks to a folder and serve them with the code hidden",
    }.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == "notebooks":
            command.add_argument("folder", metavar="DIR", type=Path)
        else:
            command.add_argument(
                "folder", metavar="DIR", type=Path, nargs="?", default="rpgrules-notebooks"
            )
            command.add_argument("--port", type=int, help="the port to serve on")
            command.epilog = "Further options, written as --name=value, go to the server."
    options, extra = parser.parse_known_args(argv)
    if extra and options.command == "notebooks":
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    if options.command == "app" and not importlib.util.find_spec("voila"):
        parser.exit(1, f"The app needs Voila. Get it with: {sys.executable} -m pip install voila\n")
    folder = options.folder.expanduser()
    try:
        copy_notebooks(folder)
    except OSError as error:
        parser.exit(1, f"Cannot copy the notebooks to {folder}: {error.strerror}\n")
    if getattr(options, "port", None) is not None:
        extra.append(f"--port={options.port}")
    if options.command == "lab":
        start = f"--LabApp.default_url=/lab/tree/{START_PAGE}"
        return _serve(folder, ["jupyterlab", start, "--ServerApp.answer_yes=True", *extra])
    if options.command == "app":
        return _serve(folder, ["rpgrules.app", *extra])
    return 0
