from __future__ import annotations

import ctypes as _ctypes
import hashlib as _hashlib
import os as _os
import shlex as _shlex
import subprocess as _subprocess
import tempfile as _tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray


class _Type(Protocol):
    """Converts values of one type of the header. to_c puts in keep what must outlive the call."""

    ctype: Any

    def to_c(self, value: Any, keep: list[object]) -> Any: ...
    def from_c(self, c: Any) -> Any: ...


def _struct(*members: Any) -> Any:
    return type("Struct", (_ctypes.Structure,), {"_fields_": [(f"m{i}", member) for i, member in enumerate(members)]})


class _Scalar:
    def __init__(self, dtype: type[np.generic]) -> None:
        self.dtype = np.dtype(dtype)
        self.ctype: Any = np.ctypeslib.as_ctypes_type(self.dtype)

    def convert(self, value: Any) -> NDArray[Any]:
        """Refuses to drop a fraction or an imaginary part, or to wrap an integer."""
        given = np.asarray(value)
        if given.size and not np.can_cast(given.dtype, self.dtype, "same_kind"):
            raise TypeError(f"expected {self.dtype}, not {given.dtype}")
        array = np.ascontiguousarray(given, self.dtype).reshape(given.shape)
        if self.dtype.kind == "i" and given.dtype != self.dtype and not np.array_equal(array, given):
            raise OverflowError(f"a number does not fit in {self.dtype}")
        return array

    def to_c(self, value: Any, keep: list[object]) -> Any:
        array = self.convert(value)
        if array.size != 1:  # SciPy passes one number as an array
            raise TypeError(f"expected one number, not {array.size}")
        return array.item()

    def from_c(self, c: Any) -> Any:
        return c


class _Array:
    SPAN = np.dtype([("data", np.uintp), ("len", np.int64)], align=True)

    def __init__(self, element: _Type) -> None:
        self.element = element
        self.ctype: Any = _struct(_ctypes.c_void_p, _ctypes.c_int64)
        self.depth: int = 1 + (element.depth if isinstance(element, _Array) else 0)
        self.core: _Type = element.core if isinstance(element, _Array) else element

    def to_c(self, value: Any, keep: list[object]) -> Any:
        if isinstance(self.core, _Scalar) and (self.depth == 1 or isinstance(value, np.ndarray) and value.dtype != object):
            return self.block_to_c(self.core.convert(value), keep)
        items = (self.element.ctype * len(value))(*(self.element.to_c(item, keep) for item in value))
        keep.append(items)
        return self.ctype(_ctypes.addressof(items), len(items))

    def block_to_c(self, block: NDArray[Any], keep: list[object]) -> Any:
        """Points at the rows of a NumPy array where they lie."""
        if block.ndim != self.depth:
            raise TypeError(f"expected an array with ndim = {self.depth}, not {block.ndim}")
        while block.ndim > 1:
            keep.append(block)
            rows = np.empty(block.shape[:-1], self.SPAN)
            rows["data"] = block.ctypes.data + np.arange(rows.size, dtype=np.uintp).reshape(rows.shape) * block.shape[-1] * block.itemsize
            rows["len"] = block.shape[-1]
            block = rows
        keep.append(block)
        return self.ctype(block.ctypes.data, len(block))

    def from_c(self, c: Any) -> Any:
        items = (self.element.ctype * c.m1).from_address(c.m0) if c.m1 else []
        if not isinstance(self.core, _Scalar):
            return [self.element.from_c(item) for item in items]
        if self.depth == 1:
            return np.frombuffer(cast(bytes, items or b""), self.core.dtype).copy()
        rows = [self.element.from_c(item) for item in items]
        if not rows:
            return np.empty((0,) * self.depth, self.core.dtype)
        if all(row.shape == rows[0].shape for row in rows):
            return np.stack(rows)
        ragged = np.empty(len(rows), object)
        for i, row in enumerate(rows):
            ragged[i] = row
        return ragged


class _String:
    def __init__(self) -> None:
        self.codes = _Array(_Scalar(np.int32))
        self.ctype: Any = self.codes.ctype

    def to_c(self, value: Any, keep: list[object]) -> Any:
        return self.codes.to_c([ord(letter) for letter in value], keep)

    def from_c(self, c: Any) -> Any:
        return "".join(map(chr, self.codes.from_c(c)))


def _tuple(*parts: object) -> tuple[object, ...]:
    return parts


class _Record:
    def __init__(self, make: Callable[..., object], *parts: _Type) -> None:
        self.make, self.parts = make, parts
        self.ctype: Any = _struct(*([part.ctype for part in parts] or [_ctypes.c_char]))

    def to_c(self, value: Any, keep: list[object]) -> Any:
        if len(value) != len(self.parts):
            raise TypeError(f"expected {len(self.parts)} fields, not {len(value)}")
        return self.ctype(*(part.to_c(field, keep) for part, field in zip(self.parts, value)))

    def from_c(self, c: Any) -> Any:
        return self.make(*(part.from_c(getattr(c, f"m{i}")) for i, part in enumerate(self.parts)))


class _Enum:
    def __init__(self, *variants: _Record) -> None:
        self.variants = variants
        self.ctype: Any = _struct(_ctypes.c_int64, *(variant.ctype for variant in variants))

    def to_c(self, value: Any, keep: list[object]) -> Any:
        for tag, variant in enumerate(self.variants):
            if type(value) is variant.make:
                return self.ctype(tag, **{f"m{tag + 1}": variant.to_c(value, keep)})
        raise TypeError(f"expected a variant of an enum, not {type(value).__name__}")

    def from_c(self, c: Any) -> Any:
        return self.variants[c.m0].from_c(getattr(c, f"m{c.m0 + 1}"))


def _compile(source: Path, compiler: list[str], library: Path) -> _ctypes.CDLL:
    with _tempfile.TemporaryDirectory(dir=library.parent) as folder:
        built = Path(folder, library.name)
        command = [*compiler, "-std=c99", "-O2", "-ffp-contract=off", "-shared", "-fPIC", str(source), "-o", str(built), "-lm"]
        try:
            result = _subprocess.run(command, capture_output=True, text=True, errors="replace")
        except OSError as error:
            raise ImportError(f"{source.name} needs a C compiler, and {compiler[0]} does not start: install one, or set CC") from error
        if result.returncode != 0:
            raise ImportError(f"{_shlex.join(command)} failed:\n{result.stderr}")
        built.replace(library)  # at once, since another process may be building it too
    return _ctypes.CDLL(str(library))


def _build(source: Path) -> _ctypes.CDLL:
    """Compiles the C file, unless __pycache__ has the result already."""
    compiler = _shlex.split(_os.environ.get("CC") or "cc")
    digest = _hashlib.sha256(source.read_bytes() + source.with_suffix(".h").read_bytes() + repr(compiler).encode()).hexdigest()
    library = source.parent / "__pycache__" / f"{source.stem}.{digest[:16]}.so"
    try:
        library.parent.mkdir(exist_ok=True)
        return _ctypes.CDLL(str(library)) if library.exists() else _compile(source, compiler, library)
    except OSError:  # the folder is read-only, or the library is another machine's
        with _tempfile.TemporaryDirectory() as folder:
            return _compile(source, compiler, Path(folder, library.name))


class _Error(_ctypes.Structure):
    _fields_ = [("line", _ctypes.c_int), ("message", _ctypes.c_char * 256)]


class _Function:
    # By adrepl_status, from 1.
    EXCEPTIONS = (IndexError, ValueError, ZeroDivisionError, AssertionError, RecursionError, MemoryError)

    def __init__(self, source: str, name: str, free: str, params: dict[str, _Type], result: _Type) -> None:
        library = _build(Path(__file__).resolve().with_name(source))
        self.params, self.result, self.holder = params, result, _struct(result.ctype)
        self.function, self.free = library[name], library[free] if free else None
        self.function.argtypes = [*(param.ctype for param in params.values()), _ctypes.c_void_p, _ctypes.c_void_p]

    def __call__(self, *values: object) -> Any:
        keep: list[object] = []
        args = []
        for (name, param), value in zip(self.params.items(), values):
            try:
                args.append(param.to_c(value, keep))
            except (TypeError, ValueError) as problem:
                raise TypeError(f"{name}: {problem}") from None
        result, error = self.holder(), _Error()
        status = self.function(*args, _ctypes.byref(result), _ctypes.byref(error))
        if status != 0:
            raise self.EXCEPTIONS[status - 1]((f"line {error.line}: " if error.line else "") + error.message.decode(errors="replace"))
        try:
            return self.result.from_c(result.m0)
        finally:
            if self.free:
                self.free(_ctypes.byref(result))
