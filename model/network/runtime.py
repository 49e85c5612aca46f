"""Where and how the arithmetic runs: the device, threads and the memory allocator."""

import ctypes
import gc
import os
import platform
from functools import cache

import torch

from corpora.errors import UserError

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def choose_device(name: str | None) -> torch.device:
    """The named device or, with none or "auto", a CUDA GPU where torch finds one."""
    _tune_process()
    if name in (None, "", "auto"):
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(
            f"torch cannot use the device {name!r} here. Use cpu, cuda, cuda:N or auto."
        ) from error


def has_fast_bfloat16(device: torch.device) -> bool:
    """Without these instructions a CPU emulates bfloat16, which is slower than float32."""
    supported = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    return device.type == "cpu" and torch.backends.mkldnn.is_available() and bool(supported())


@cache
def _tune_process() -> None:
    # The matrices are so small that more threads mostly wait for each other; more processes do scale.
    if "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(1)
    # Tagging makes many short-lived tuples, and each full collection that they set off walks the dictionaries.
    gc.set_threshold(max(gc.get_threshold()[0], _OBJECTS_BETWEEN_COLLECTIONS))
    # glibc would hand each freed tensor back to the kernel, and half the time would go to page faults.
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)
        mallopt(_M_TOP_PAD, 16 << 20)
