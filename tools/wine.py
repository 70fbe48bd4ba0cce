"""Runs the demo and the tests with Windows' Python under Wine, on Linux. It is no part of CI.

python tools/wine.py demo [OPTIONS]
python tools/wine.py test [PYTEST OPTIONS]
python tools/wine.py python ARGUMENTS

It needs wine, micromamba and MinGW's gcc (on Debian: wine, wine64, gcc-mingw-w64-x86-64-win32), and the .venv that
`tools/start.py` makes. It keeps some 3 GB in ONRECORD_WINE, by default build/wine. Set WINEPATH to the folder of a
Windows git.exe, or the tests that need git are skipped.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDER = Path(os.environ.get("ONRECORD_WINE") or ROOT / "build" / "wine").absolute()
DRIVE = FOLDER / "prefix" / "drive_c"
BASE, CHECKOUT = DRIVE / "Python", DRIVE / "onrecord"
PYTHON = r"C:\onrecord\.venv\Scripts\python.exe"
VERSION = "3.11"  # later ones call functions that Wine 8 lacks
COMPILER = "x86_64-w64-mingw32-gcc"
# Extensions written in Rust import this function, and Wine 8 has no such library.
RANDOM = """
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, size); }
"""


def wine(*command: str, check: bool = True) -> int:
    """Runs a Windows program, which sees none of the user's variables and has a home of its own."""
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(FOLDER / "home"),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(DRIVE.parent),
        "WINEPATH": ";".join(filter(None, (r"C:\Python\Library\bin", os.environ.get("WINEPATH")))),
        "WINEDEBUG": "-all",
        # Microsoft's own C runtime, which comes with Python; no debugger, and no offer to download Mono or Gecko.
        "WINEDLLOVERRIDES": "ucrtbase,msvcp140,vcruntime140,vcruntime140_1,concrt140=n,b;winedbg.exe,mscoree,mshtml=d",
    }
    folder = CHECKOUT if CHECKOUT.exists() else FOLDER
    return subprocess.run(["wine", *command], cwd=folder, env=environment, check=check).returncode


def install_python() -> None:
    library = DRIVE / "windows" / "system32" / "bcryptprimitives.dll"
    if (FOLDER / "ready").exists():
        return
    (FOLDER / "home").mkdir(parents=True, exist_ok=True)
    wine("winecfg", "-v", "win10")
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", BASE, "--platform", "win-64"]
    subprocess.run([*create, "--channel", "conda-forge", f"python={VERSION}"], check=True)
    if not library.exists():
        build = [COMPILER, "-shared", "-o", library, "-x", "c", "-", "-ladvapi32"]
        subprocess.run(build, input=RANDOM.encode(), check=True)
    (FOLDER / "ready").touch()


def copy_checkout() -> None:
    """Onto the drive C:, with what is not committed yet."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.run(listing, cwd=ROOT, check=True, capture_output=True, encoding="utf-8").stdout.split("\0")
    wanted = {name for name in names if (ROOT / name).is_file()}
    record = FOLDER / "copied.txt"
    for name in set(record.read_text(encoding="utf-8").splitlines() if record.exists() else ()) - wanted:
        (CHECKOUT / name).unlink(missing_ok=True)
    for name in wanted:
        (CHECKOUT / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(ROOT / name, CHECKOUT / name)
    record.write_text("\n".join(wanted), encoding="utf-8")


def install_packages() -> None:
    """Leaves .venv as `start.py` would, but downloads from Linux, which has the network's settings."""
    project, environment = (ROOT / "pyproject.toml").read_text(encoding="utf-8"), CHECKOUT / ".venv"
    records = [environment / name for name in ("installed.toml", "installed-dev.toml")]
    if all(record.exists() and record.read_text(encoding="utf-8") == project for record in records):
        return
    wine(r"C:\Python\python.exe", "-m", "venv", ".venv")
    settings = tomllib.loads(project)
    wanted = [*settings["project"]["dependencies"], *settings["dependency-groups"]["dev"]]
    target = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", VERSION]
    uv = [ROOT / ".venv" / "bin" / "uv", "pip", "install", "--quiet", *target]
    packages = ["--target", environment / "Lib" / "site-packages", *wanted, *settings["build-system"]["requires"]]
    subprocess.run([*uv, *packages], cwd=ROOT, check=True)
    wine(PYTHON, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation", "-e", ".")
    for record in records:
        record.write_text(project, encoding="utf-8")


def main() -> int:
    task, *options = sys.argv[1:] or [""]
    if task not in ("demo", "test", "python"):
        sys.exit(__doc__)
    needed = ("wine", "micromamba", COMPILER, str(ROOT / ".venv" / "bin" / "uv"))
    if missing := [program for program in needed if not shutil.which(program)]:
        sys.exit(f"Not found: {', '.join(missing)}.\n\n{__doc__}")
    try:
        install_python()
        copy_checkout()
        install_packages()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{Path(error.cmd[0]).name} failed; the lines above say why.")
    if task == "python":
        return wine(PYTHON, *options, check=False)
    one_process = ["-n", "0"] if task == "test" else []
    return wine(r"C:\Python\python.exe", r"tools\start.py", task, *one_process, *options, check=False)


if __name__ == "__main__":
    sys.exit(main())
