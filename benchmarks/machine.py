"""What a benchmark says of the machine that it ran on."""

import os
import platform
import resource
import sys
from importlib.metadata import version
from pathlib import Path

# For `python -c`: a `curaloop` command whose last line gives its processor seconds and peak megabytes.
MEASURED_COMMAND = """
import atexit, time, backend.cli, benchmarks.machine as machine
atexit.register(lambda: print(time.process_time(), machine.peak_megabytes()))
backend.cli.main()
"""


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    wide = ", AVX-512 BF16" if any("avx512_bf16" in line for line in lines) else ""
    return f"{next(names, platform.processor())}{wide}, {os.cpu_count()} cores, torch {version('torch')}"


def peak_megabytes(pid: int | None = None) -> float:
    """Of this process, or on Linux of another."""
    # On Linux, the figure from getrusage starts at the peak of the parent process.
    if sys.platform == "linux" or pid:
        return int(Path(f"/proc/{pid or 'self'}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
