"""Sets up .venv in this checkout, if need be, and runs the demo or the tests. It needs only Python and pip.

python tools/start.py demo [OPTIONS]          installs only what the demo needs
python tools/start.py install                 installs all of onrecord
python tools/start.py test [PYTEST OPTIONS]   installs the developers' tools too
"""

import compileall
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
PROJECT = (ROOT / "pyproject.toml").read_text(encoding="utf-8")

# Each task installs all that the one before it does. Its file keeps the pyproject.toml that it was done for.
DONE = {"demo": "installed-demo.toml", "install": "installed.toml", "test": "installed-dev.toml"}
# While one of those in this file is absent, knowledge/extras.py refuses the commands that may need it.
LEFT_OUT = ENVIRONMENT / "left-out.txt"
NOT_FOR_THE_DEMO = (
    "anthropic",
    "dateparser",
    "google-genai",
    "instructor",
    "markdownify",
    "mcp",
    "onnxruntime",
    "openai",
    "presidio-analyzer",
)


def demo_requirements() -> list[str]:
    required = tomllib.loads(PROJECT)["project"]["dependencies"]
    return [line for line in required if re.split(r"[^\w.-]", line)[0] not in NOT_FOR_THE_DEMO]


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT).returncode == 0


def pip(python: str | Path) -> list[str | Path]:
    return [python, "-m", "pip", "--disable-pip-version-check", "install", "--quiet", "--root-user-action=ignore"]


def add_pip() -> bool:
    return any(PROGRAMS.glob("pip*")) or succeeds(PYTHON, "-Im", "ensurepip", "--default-pip")


def with_uv(steps: Sequence[Sequence[str]], compiled: bool) -> bool:
    """Returns whether uv made the steps. Where there is none, it is fetched for the time being."""
    with tempfile.TemporaryDirectory(dir=ENVIRONMENT, ignore_cleanup_errors=True) as folder:
        if not (uv := shutil.which("uv")):
            python = sys.executable if find_spec("pip") else add_pip() and PYTHON
            if python and succeeds(*pip(python), "--target", folder, "uv"):
                uv = shutil.which("uv", path=os.pathsep.join(map(str, Path(folder).iterdir())))
        options = ["--quiet", "--python", PYTHON, *(["--compile-bytecode"] if compiled else [])]
        return uv is not None and all(succeeds(uv, "pip", "install", *options, *step) for step in steps)


def install(task: str) -> None:
    enough = list(DONE)[list(DONE).index(task) :]
    done = {own: path.read_text(encoding="utf-8") for own in enough if (path := ENVIRONMENT / DONE[own]).exists()}
    if PROJECT in done.values():
        return
    if task == "demo" and done.keys() - {"demo"}:  # an environment that was whole stays so
        task = "install"
    print("Installing into .venv, which can take a minute.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, symlinks=os.name != "nt")
    # pip is for the extras: without it, `pip` in the activated environment would be that of another Python.
    if task == "demo":
        LEFT_OUT.write_text("\n".join(NOT_FOR_THE_DEMO), encoding="utf-8")
        steps = [["pip", *demo_requirements()], ["--no-deps", "--editable", "."]]
    else:
        tools = tomllib.loads(PROJECT)["dependency-groups"]["dev"] if task == "test" else []
        steps = [["pip", "--editable", ".", *tools]]
    # Most modules are never imported, so each is compiled on first use, unless Python is told not to keep the result.
    compiled = sys.dont_write_bytecode and task != "demo"
    # uv is many times faster, but does not read pip's settings, which some networks need.
    slowly = [*pip(PYTHON), "--compile" if compiled else "--no-compile"]
    if not (with_uv(steps, compiled) or (add_pip() and all(succeeds(*slowly, *step) for step in steps))):
        sys.exit("The install failed; the lines above say why.")
    if task != "demo":
        LEFT_OUT.unlink(missing_ok=True)
    (ENVIRONMENT / DONE[task]).write_text(PROJECT, encoding="utf-8")


def main() -> int:
    task, *options = sys.argv[1:] or [""]
    if task not in DONE or (task == "install" and options):
        sys.exit(__doc__)
    install(task)
    # As if the environment were activated.
    environment = {**os.environ, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"}
    status = 0
    if task == "demo":
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        status = subprocess.run([PROGRAMS / "onrecord", "demo", *options], env=environment).returncode
    elif sys.dont_write_bytecode:
        for folder in ROOT.glob("[a-z]*/__init__.py"):
            compileall.compile_dir(folder.parent, quiet=1)
    if task == "test":
        parallel = ("-n", "auto", "--maxprocesses", "4", "--dist", "worksteal")
        return subprocess.run([PYTHON, "-m", "pytest", "-q", *parallel, *options], cwd=ROOT, env=environment).returncode
    activate = PROGRAMS / "activate" if os.name == "nt" else f"source {PROGRAMS / 'activate'}"
    print(f"\nTo have `onrecord` on your PATH in this shell: {activate}")
    if LEFT_OUT.exists():
        print("Before you use it on your own data: python tools/start.py install")
    return status


if __name__ == "__main__":
    sys.exit(main())
