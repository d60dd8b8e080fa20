"""Random streams that depend on what is computed, never on which job or core computes it."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

Records = Iterator[dict[str, Any]]


@dataclass(frozen=True)
class Run:
    """One repetition of an experiment."""

    seed: int
    number: int

    def rng(self, *cell: object) -> np.random.Generator:
        """One cell's stream in this run. Experiments that name the same cell share its data."""
        return np.random.default_rng([self.seed, zlib.crc32(repr(cell).encode()), self.number])
