"""The peers on every task. They are slow, so nothing in the library can make them run again."""

from ..seeds import Records, Run
from .peers import PEERS, prepare
from .suites import draws


def estimates(run: Run, suites: list[str], sizes: list[int]) -> Records:
    for cell, task, x, y in draws(run, suites, sizes):
        for name, peer in PEERS.items():
            estimate = peer(*prepare(x, y, task.categorical), run.rng(name, cell))
            yield cell | {"method": name, "estimate": max(estimate, 0)}
