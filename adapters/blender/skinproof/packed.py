"""Arrays and matrices as they travel in JSON to and from the command."""

import base64
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy
from mathutils import Matrix

from .errors import UserError


def pack(values: Any, kind: str) -> str:
    """Numbers as base64. The kind is one of numpy's, such as "f4"."""
    return base64.b64encode(numpy.asarray(values, dtype=f"<{kind}").tobytes()).decode("ascii")


def unpack(text: str, kind: str) -> list[Any]:
    return list(numpy.frombuffer(base64.b64decode(text), dtype=f"<{kind}").tolist())


def gather(items: Any, attribute: str, kind: str, width: int = 1) -> Any:
    """One attribute of all the items of a collection of Blender's, as a flat array."""
    values = numpy.empty(width * len(items), dtype=kind)
    items.foreach_get(attribute, values)
    return values


def by_columns(matrix: Matrix, owner: str) -> list[float]:
    columns: Iterable[Iterable[float]] = matrix.col
    values = [value for column in columns for value in column]
    if not all(math.isfinite(value) for value in values):
        raise UserError(f'"{owner}" has a transform that is not a number. Mend it.', "invalid-file")
    return values


def matrix_of(values: Sequence[float]) -> Matrix:
    return Matrix([values[row::4] for row in range(4)])
