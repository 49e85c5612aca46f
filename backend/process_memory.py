"""Keeping a long-lived process as small as what it holds."""

import ctypes
import gc
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call it before threads start. glibc would give each its own arena, which stays as large as it has ever been."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release_freed() -> None:
    """An evicted model's caches refer to themselves, and full collections are rare. glibc keeps what they free."""
    gc.collect()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
