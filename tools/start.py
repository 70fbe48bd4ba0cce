"""Sets up .venv in this checkout, if need be, and runs the demo or the tests. It needs only Python and pip.

python tools/start.py demo [OPTIONS]
python tools/start.py test [PYTEST OPTIONS]
"""

import compileall
import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")


def succeeds(*arguments: str) -> bool:
    return subprocess.run([PYTHON, *arguments], cwd=ROOT).returncode == 0


def install(with_tools: bool) -> None:
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    installed = ENVIRONMENT / ("installed-dev.toml" if with_tools else "installed.toml")
    if installed.exists() and installed.read_text(encoding="utf-8") == project:
        return
    print("Installing into .venv, which takes a minute the first time.", file=sys.stderr)
    if not list(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    wanted = ["--quiet", "--editable", ".", *(tomllib.loads(project)["dependency-groups"]["dev"] if with_tools else [])]
    pip = ("-m", "pip", "--disable-pip-version-check", "install")
    # uv is many times faster, but does not read pip's settings, which some networks need.
    quick = succeeds(*pip, "--quiet", "uv") and succeeds(
        "-m", "uv", "pip", "install", "--compile-bytecode", "--python", str(PYTHON), *wanted
    )
    if not quick and not succeeds(*pip, *wanted):
        sys.exit("The install failed; the lines above say why.")
    installed.write_text(project, encoding="utf-8")


def main() -> int:
    task, *options = sys.argv[1:] or [""]
    if task not in ("demo", "test"):
        sys.exit(__doc__)
    install(with_tools=task == "test")
    # Where Python is told to write no bytecode, each process of the tests would compile the package again.
    for folder in ROOT.glob("[a-z]*/__init__.py"):
        compileall.compile_dir(folder.parent, quiet=1)
    # As if the environment were activated.
    environment = {**os.environ, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"}
    if task == "test":
        parallel = ("-n", "auto", "--maxprocesses", "4", "--dist", "worksteal")
        return subprocess.run([PYTHON, "-m", "pytest", "-q", *parallel, *options], cwd=ROOT, env=environment).returncode
    status = subprocess.run([PROGRAMS / "onrecord", "demo", *options], env=environment).returncode
    activate = PROGRAMS / "activate" if os.name == "nt" else f"source {PROGRAMS / 'activate'}"
    print(f"\nTo have `onrecord` on your PATH in this shell: {activate}")
    return status


if __name__ == "__main__":
    sys.exit(main())
