"""Checks that the locked versions install without a compiler, on each supported system and Python."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
SYSTEMS = (
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
)
OLDEST_MACOS = "14.0"


def problem_on(system: str, python: str) -> str:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--system-certs", "--only-binary", ":all:"]
    target = ["--python-platform", system, "--python-version", python]
    done = subprocess.run(
        [*command, *target, "--constraint", "requirements.lock", "pyproject.toml", "-"],
        # What hatch_build.py needs to build the web app.
        input="hatchling\nnodejs-wheel-binaries\n",
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS},
        capture_output=True,
        text=True,
    )
    return f"{system}, Python {python}: {done.stderr}" if done.returncode else ""


if __name__ == "__main__":
    targets = list(product(SYSTEMS, PYTHONS))
    with ThreadPoolExecutor(5) as pool:
        problems = list(filter(None, pool.map(lambda target: problem_on(*target), targets)))
    if problems:
        sys.exit("\n".join(problems))
    print(f"Every package has a wheel on all {len(targets)} combinations of system and Python.")
