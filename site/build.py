"""Build the site in DIR. With no DIR, build it in dist/site and serve it on this machine."""

import argparse
import base64
import contextlib
import functools
import gzip
import hashlib
import http.server
import json
import shutil
import sys
import tempfile
from pathlib import Path
from string import Template

import nbformat
import notebook_pages
import packs
from libraries import HERE, digest, fetch, run

from rpgrules.app_pages import pages_in
from rpgrules.cli import copy_notebooks

NOTEBOOKS = HERE.parent / "notebooks"
LIST = "rpgrules-site.txt"
"""Names the files of a build, so that the next one replaces those and no others."""
POLICY = "default-src 'none'; form-action 'none'; base-uri 'none'; worker-src data: blob:"


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def add_asset(site: Path, name: str, suffix: str, content: bytes) -> str:
    """Write a file whose name changes whenever it does, and return its address."""
    url = f"assets/{name}-{digest(content)}.{suffix}"
    (site / url).write_bytes(content)
    return url


def bundle(cache: Path, script: str, *options: str) -> None:
    esbuild = cache / "node_modules/esbuild/bin/esbuild"
    common = "--bundle", "--minify", "--format=esm", "--log-level=error", "--legal-comments=eof"
    run("node", esbuild, HERE / "page" / script, *common, *options, modules=cache)


def sandbox() -> tuple[str, str]:
    """The frame that Python runs in, and the scripts that a policy must allow it."""
    script = read(HERE / "page/frame.js")
    checksum = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    scripts = f"'sha256-{checksum}' 'wasm-unsafe-eval' blob:"
    policy = f'<meta http-equiv="Content-Security-Policy" content="{POLICY}; script-src {scripts}">'
    return f"<!doctype html>{policy}<script>{script}</script>", scripts


def add_reports(site: Path) -> list[dict[str, str]]:
    pages = {Path(file).stem: title for file, title in pages_in(NOTEBOOKS).items()}
    reports = []
    for name, title in pages.items():
        notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
        html = notebook_pages.as_html(notebook, name, pages).encode()
        reports.append({"name": name, "title": title, "url": add_asset(site, name, "txt", html)})
    with contextlib.redirect_stdout(None):
        copy_notebooks(site / "notebooks")
    return reports


def build(site: Path, work: Path) -> None:
    """Write the site in one empty folder, with another for scratch."""
    cache = fetch()
    (site / "assets").mkdir(parents=True)
    examples = {path.stem: read(path) for path in sorted(HERE.glob("examples/*.py"))}
    dice = read(HERE / "dice.py")
    files, output = packs.build(cache, {**examples, "dice": dice})
    for_node = "--external:node:*", "--external:ws"
    bundle(cache, "worker.js", *for_node, f"--outfile={work / 'worker.js'}")
    files["worker"] = gzip.compress((work / "worker.js").read_bytes(), mtime=0)

    frame, scripts = sandbox()
    built = {
        "packs": {
            name: {"url": add_asset(site, name, "bin", content), "size": len(content)}
            for name, content in files.items()
        },
        "frame": frame,
        "dice": {"code": dice, "output": output},
        "examples": examples,
        "reports": add_reports(site),
    }
    (work / "built.json").write_text(json.dumps(built))
    names = "--splitting", "--entry-names=[name]-[hash]", f"--alias:built={work / 'built.json'}"
    bundle(cache, "main.js", *names, f"--outdir={site / 'assets'}")
    (script,), (style,) = site.glob("assets/main-*.js"), site.glob("assets/main-*.css")
    page = Template(read(HERE / "page/index.html")).substitute(
        policy=POLICY, scripts=scripts, script=f"assets/{script.name}", style=f"assets/{style.name}"
    )
    (site / "index.html").write_text(page, encoding="utf-8")


def publish(site: Path, folder: Path) -> None:
    """Put a build in a folder, in place of the last one. Any other file there is left alone."""
    files = packs.read_all(site)
    old = read(folder / LIST).splitlines() if (folder / LIST).exists() else []
    in_the_way = [name for name in files if name not in old and (folder / name).exists()]
    if in_the_way:
        sys.exit(f"{folder / in_the_way[0]} would be overwritten. Give an empty folder.")
    for name in {*old} & {path.relative_to(folder).as_posix() for path in folder.rglob("*")}:
        (folder / name).unlink()
    shutil.copytree(site, folder, dirs_exist_ok=True)
    (folder / LIST).write_text("\n".join(files), encoding="utf-8")


class Handler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        lasts = self.path.startswith("/assets/")
        self.send_header("Cache-Control", "max-age=31536000, immutable" if lasts else "no-cache")
        super().end_headers()

    def log_message(self, *_: object) -> None:
        pass


def serve(folder: Path, port: int) -> None:
    handler = functools.partial(Handler, directory=folder)
    try:
        server = http.server.ThreadingHTTPServer(("127.0.0.1", port), handler)
    except OSError as error:
        sys.exit(f"Cannot serve on port {port}: {error.strerror}. Pick another with --port.")
    print(f"Open http://127.0.0.1:{server.server_port}/ in a browser. Ctrl-C stops it.", flush=True)
    server.serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py site", description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path, nargs="?")
    parser.add_argument("--port", type=int, default=8000, help="the port to serve on")
    options = parser.parse_args()
    folder = options.folder.expanduser() if options.folder else HERE.parent / "dist/site"
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch, "site"), Path(scratch))
        try:
            publish(Path(scratch, "site"), folder)
        except OSError as error:
            sys.exit(f"Cannot write the site in {folder}: {error.strerror}")
    print(f"The site is in {folder}.")
    if not options.folder:
        serve(folder, options.port)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
