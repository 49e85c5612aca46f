"""Where and how the arithmetic runs: the device, threads and the memory allocator."""

import ctypes
import gc
import logging
import os
import platform
import sys
import warnings
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from corpora.errors import UserError

if TYPE_CHECKING:
    import torch

CPU = "cpu"
_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# What the drivers make for an NVIDIA card, an AMD card, any card under WSL, and NVIDIA's own boards.
_GPU_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg", "/dev/nvgpu", "/dev/nvhost-gpu")

log = logging.getLogger(__name__)


def choose_device(name: str | None) -> str:
    """The named device or, with none or "auto", a CUDA GPU where torch finds one that it can use."""
    _tune_process()
    if name in (None, "", "auto"):
        return _usable_gpu() or CPU if _may_have_gpu() else CPU
    if name == CPU:
        return CPU
    import torch

    try:
        device = torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(
            f"torch cannot use the device {name!r} here. Use cpu, cuda, cuda:N or auto."
        ) from error
    return CPU if device.type == CPU else str(device)


def _may_have_gpu() -> bool:
    """Asking torch would take longer than the rest of a start, and most machines need not."""
    if sys.platform == "linux":
        return any(Path(file).exists() for file in _GPU_FILES) and not version("torch").endswith("+cpu")
    # Elsewhere only a build that names its GPUs, such as 2.6.0+cu126, can use one.
    return version("torch").partition("+")[2] not in ("", CPU)


@cache
def _usable_gpu() -> str | None:
    import torch

    with warnings.catch_warnings(action="ignore"):  # torch warns at length of an old card or driver.
        if not torch.cuda.is_available():
            return None
        try:
            # torch counts a card as available even if its build has no code for it. Only computing tells.
            torch.nn.LSTM(1, 1, device="cuda")(torch.ones(1, 1, device="cuda"))[0].item()
        except RuntimeError as error:
            log.warning(
                "Using the CPU, since torch %s cannot run on this GPU (%s). The card may be too old for this"
                " build. Install a build of torch that supports it, or set CURALOOP_DEVICE=cpu.",
                torch.__version__,
                str(error).partition("\n")[0],
            )
            return None
    return "cuda"


def has_fast_bfloat16(device: "torch.device") -> bool:
    """Without these instructions a CPU emulates bfloat16, which is slower than float32."""
    import torch

    supported = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    return device.type == CPU and torch.backends.mkldnn.is_available() and bool(supported())


@cache
def limit_threads() -> None:
    """The matrices are so small that more threads mostly wait for each other; more processes do scale."""
    import torch

    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(1)


@cache
def _tune_process() -> None:
    # Tagging makes many short-lived tuples, and each full collection that they set off walks the dictionaries.
    gc.set_threshold(max(gc.get_threshold()[0], _OBJECTS_BETWEEN_COLLECTIONS))
    # glibc would hand each freed tensor back to the kernel, and half the time would go to page faults.
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)
        mallopt(_M_TOP_PAD, 16 << 20)
