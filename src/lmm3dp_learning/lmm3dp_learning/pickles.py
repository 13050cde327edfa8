"""Reads RLBench's pickles as plain data. Nothing that a file names is imported or called."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from lmm3dp_core.geometry import Array

MAX_BYTES = 200_000_000


class Fields:
    """Stands for an object of RLBench's: its attributes, and no behaviour."""


class _Numpy:
    """Stands for a NumPy type, array or scalar, whose own unpickling can be given pointers."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments, self.state = arguments, ()

    def __setstate__(self, state: Any) -> None:
        self.state = state


_STAND_INS = (
    {
        ("rlbench.demo", "Demo"): Fields,
        ("rlbench.backend.observation", "Observation"): Fields,
        ("numpy", "ndarray"): _Numpy,
        ("numpy", "dtype"): _Numpy,
    }
    | {
        (f"numpy.{core}.multiarray", name): _Numpy
        for core in ("core", "_core")
        for name in ("_reconstruct", "scalar")
    }
    | {(f"numpy.{core}.numeric", "_frombuffer"): _Numpy for core in ("core", "_core")}
)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in _STAND_INS:
            raise pickle.UnpicklingError(f"it names {module}.{name}, which is no plain data")
        # A class of its own each time, since a pickle can also set attributes on what it names.
        return type(name, (_STAND_INS[module, name],), {})


def load_plain(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise pickle.UnpicklingError(f"it is over the limit of {MAX_BYTES:,} bytes")
    with path.open("rb") as file:
        return _Unpickler(file).load()


def numbers(value: Any) -> Array:
    """A number, a list or a pickled array, as finite floats."""
    if isinstance(value, _Numpy):
        if value.state:
            _, shape, kind, fortran, data = value.state
        elif len(value.arguments) == 2:
            (kind, data), shape, fortran = value.arguments, (), False
        else:  # protocol 5
            data, kind, shape, order = value.arguments
            fortran = order == "F"
        dtype = np.dtype(str(kind.arguments[0])).newbyteorder(kind.state[1])
        value = np.frombuffer(data, dtype).reshape(shape, order="F" if fortran else "C")
    if not np.isfinite(array := np.array(value, float)).all():
        raise ValueError("it holds a value that is not a finite number")
    return array
