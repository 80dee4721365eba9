"""What games are read from, and recorded to."""

import io
import os
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import boards_up_to, stacked

Path: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Path | Sequence[Path] | bytes | IO[bytes] | io.BufferedIOBase | NDArray[np.integer[Any]]
"""A file or folder, a list of them, a file's bytes, an open binary file, or ``[T, rows, cols]`` boards."""

Opened: TypeAlias = bytes | list[str] | tuple[str, Callable[[int], bytes]] | NDArray[np.uint32]


def opened(source: Source) -> Opened:
    """Checks a source, and returns it as bytes, paths, a file's name and ``read`` method, or boards."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        return [os.fspath(source)]
    if isinstance(source, np.ndarray) and source.dtype.kind not in "UO":
        if source.ndim != 3 or min(source.shape[1:]) < 2:
            shape = "[T, rows, cols], such as [T, 4, 4]"
            raise ValueError(f"an array of boards must have the shape {shape}, not {list(source.shape)}")
        return stacked(boards_up_to(source, 1 << 31, "an exponent or a value from 0 to 2**31"), np.uint32)
    if hasattr(source, "read"):
        if isinstance(source.read(0), str):
            raise ValueError('a file must be opened in binary mode, as by open(path, "rb")')
        name = getattr(source, "name", None)
        return name if name and isinstance(name, str) else "<file>", source.read
    paths: Iterable[Any] = source
    return [os.fspath(path) for path in paths]


def record_path(record: Path | None) -> str | None:
    if not isinstance(record, str | os.PathLike | None):
        raise ValueError(f"record must be a path, not {record!r}")
    return None if record is None else os.path.abspath(record)
