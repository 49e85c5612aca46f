"""Compiling the loops that arrays cannot express. Importing this is slow, since it imports numba.

A kernel takes and gives only numbers and arrays, and checks no index: its caller must. It is compiled on first
use and kept on disk until its own file changes, so after editing a kernel or a constant, touch the files of the
kernels that use it.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums are never reordered, so a result does not depend on where in an array its inputs lie.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}


def kernel(function: Function) -> Function:
    try:
        return cast(Function, numba.njit(function, cache=True, **_OPTIONS))
    except RuntimeError:  # Neither the installation nor the user's cache folder can be written.
        return cast(Function, numba.njit(function, **_OPTIONS))
