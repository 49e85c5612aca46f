"""Where the pinned versions install with no compiler, found by resolving them for each system with uv.

    python -m benchmarks.wheels [--uv PROGRAM]

Nothing is installed or run. uv resolves for macOS 13 on Apple's machines.
"""

import argparse
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SYSTEMS = {
    "Linux, x86-64": "x86_64-manylinux_2_28",
    "Linux, ARM": "aarch64-manylinux_2_28",
    "macOS 13, Apple silicon": "aarch64-apple-darwin",
    "macOS 13, Intel": "x86_64-apple-darwin",
    "Windows, x86-64": "x86_64-pc-windows-msvc",
}
WANTED = {
    "Curaloop": (f"{ROOT}", "constraints.txt"),
    "Label Studio": ("label-studio", "constraints-studio.txt"),
}
# These come only as source, but are all Python.
PLAIN_SOURCE = (
    "curaloop seqeval attr django-ranged-fileresponse docopt drf-flex-fields drf-generators ordered-set"
)


def verdict(uv: str, requirement: str, constraints: str, python: str, system: str) -> str:
    command = [uv, "pip", "compile", "--quiet", "-", "--constraint", constraints, "--only-binary", ":all:"]
    command += ["--python-version", python, "--python-platform", system]
    command += [f"--no-binary={name}" for name in PLAIN_SOURCE.split()]
    done = subprocess.run(command, input=requirement, cwd=ROOT, capture_output=True, text=True)
    if done.returncode == 0:
        return "yes"
    if "No solution found" not in done.stderr:
        raise SystemExit(done.stderr)
    lacking = re.search(
        r"(?:available|required) for `(.+?)`|wheels for `(.+?)`|Because (\S+)", done.stderr.split("hint:")[-1]
    )
    return f"no: {lacking[lacking.lastindex]}" if lacking else "no"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--uv", default="uv")
    uv = parser.parse_args().uv
    for name, (requirement, constraints) in WANTED.items():
        print(f"\n| {name} | {' | '.join(PYTHONS)} |\n|{'---|' * (len(PYTHONS) + 1)}")
        for title, system in SYSTEMS.items():
            verdicts = (verdict(uv, requirement, constraints, python, system) for python in PYTHONS)
            print(f"| {title} | {' | '.join(verdicts)} |", flush=True)


if __name__ == "__main__":
    main()
