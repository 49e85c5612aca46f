"""Compiling the loops that arrays cannot express. Importing this is slow, since it imports numba.

A kernel takes and gives only numbers and arrays, and checks no index: its caller must. It is compiled on first
use and kept in the user's cache folder, or in NUMBA_CACHE_DIR, under a digest of all that went into it.
"""

import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from enum import EnumMeta
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.misc.appdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums are never reordered, so a result does not depend on where in an array its inputs lie.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
_TOOLS = (sys.implementation.cache_tag, numba.__version__, np.__version__, _OPTIONS)
_LIBRARIES = ("llvmlite", "math", "numba", "numpy")


def kernel(function: Function) -> Function:
    compiled = numba.njit(function, **_OPTIONS)
    compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _Cache(caching.NullCache):  # type: ignore[misc]
    """numba's own cache misses a change to what a kernel takes from another file, and trusts a damaged file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError):
            checksum, _, code = self._file(signature, context.codegen()).read_bytes().partition(b" ")
            if checksum == _digest(code).encode():
                return compiler.CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # It holds addresses of this process.
            return
        file, code = self._file(signature, result.codegen), serialize.dumps(result._reduce())
        with suppress(OSError):  # With no folder to write to, every start compiles.
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = file.with_name(uuid.uuid4().hex)
            draft.write_bytes(_digest(code).encode() + b" " + code)
            draft.replace(file)

    def _file(self, signature: Any, codegen: Any) -> Path:
        inputs = (_TOOLS, codegen.magic_tuple(), signature, _content(self._function, set()))
        folder = os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("curaloop", False)
        return Path(folder, "kernels", f"{self._function.__name__}-{_digest(repr(inputs).encode())}")


def _content(value: Any, seen: set[FunctionType]) -> Any:
    """A function's code, with that of the functions and the values of the constants that it names."""
    value = getattr(value, "__wrapped__", value)  # Of a kernel or an intrinsic.
    if isinstance(value, FunctionType):
        if value in seen:
            return value.__qualname__
        seen.add(value)
        names, scope = _names(value.__code__), value.__globals__
        used = [scope[name] for name in names if name in scope]
        own = [m for m in used if isinstance(m, ModuleType) and m.__name__.split(".")[0] not in _LIBRARIES]
        used += [getattr(module, name, None) for module in own for name in names]
        used += [cell.cell_contents for cell in value.__closure__ or ()]
        return (
            value.__module__,
            value.__qualname__,
            _content((value.__code__, value.__defaults__, *used), seen),
        )
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _content(value.co_consts, seen)
    if isinstance(value, tuple):
        return [_content(part, seen) for part in value]
    if isinstance(value, EnumMeta):
        return repr(value.__members__)
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    return value.__name__ if isinstance(value, ModuleType) else value


def _names(code: CodeType) -> list[str]:
    inner = (name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part))
    return [*code.co_names, *inner]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
