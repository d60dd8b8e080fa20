"""An approximate 95% interval for the divergence."""

import math

import numpy as np

from ..._options import Array
from ..generators import Generator
from .bound import MAX_LOG_RATIO, Evaluation

# A little over 1.96, for the choice of terms, which the delta method does not see.
CRITICAL_VALUE = 2.1
EDGE_ROWS = 10
EDGE_JUMP = 50
EDGE_GAP = 1.5  # in log ratio


def has_mass_beyond(scores: Array, others: Array) -> bool:
    """Whether a sample has mass where the other has none, judged by held-out log ratios.

    Some rows always score above all of the others. With a finite ratio their number is a small
    multiple of the number that lie between two of the others' top scores, or else they score
    only a little higher, as do a few repeated rows.
    """
    top = np.sort(np.partition(others, -EDGE_ROWS)[-EDGE_ROWS:])
    beyond = int((scores > top[-1]).sum())
    between = int((scores > top[0]).sum()) - beyond
    if beyond == len(scores):
        return True
    if not beyond or np.median(scores[scores > top[-1]]) < top[0] + EDGE_GAP:
        return False
    expected_if_alike = beyond * len(others) / len(scores)
    return expected_if_alike >= EDGE_ROWS and beyond >= EDGE_JUMP * (between + 2) / (EDGE_ROWS - 1)


def _extrapolated(f: Generator, on_x: Array, on_y: Array) -> float:
    """The part of the divergence from rows that score beyond all of the other sample.

    It is 0 on a side where f is bounded, since there a larger ratio would change little.
    """
    above, below = (
        np.exp(np.clip(scores, -MAX_LOG_RATIO, MAX_LOG_RATIO))
        for scores in (on_x[on_x > on_y.max()], on_y[on_y < on_x.min()])
    )
    return float(
        math.isinf(f.slope_at_infinity) * np.sum(f.value(above) / above) / len(on_x)
        + math.isinf(f.value_at_zero) * np.sum(f.value(below)) / len(on_y)
    )


def interval(
    f: Generator, estimate: float, bound: Evaluation, doubt: float, n: int
) -> tuple[float, float]:
    """The estimate ± 2.1 standard errors on a scale where the error is constant.

    That scale is the square root for smooth f, whose divergence is quadratic near P = Q. The
    upper end allows for `doubt`: differences too faint to have been taken into the fit. What the
    terms cannot express only lowers an estimate, and is more where the fit needs many features, so
    the upper end also gains the gap between the two bounds, and once more what was extrapolated
    or tempered.
    """
    on_x, on_y = bound.held_out[:n], bound.held_out[n:]
    noise = 1 / len(on_x) + 1 / len(on_y)
    nudges = np.sqrt(noise * np.array([1, 2 * math.sqrt(doubt)]))
    # The divergence when r is e^(±nudge): that of a difference of one standard error, and of doubt.
    least, missed = (f.value(np.exp(nudges)) + f.value(np.exp(-nudges))) / 2
    power = 1 if 1.0 in f.kinks else 2  # a kink at 1 makes the divergence linear near P = Q
    # Independent differences add in squares for such an f, and plainly for a smooth one.
    missed = (estimate ** (2 / power) + missed ** (2 / power)) ** (power / 2) - estimate
    error = math.sqrt(bound.variance + (bound.optimism / 6) ** 2)
    centre = estimate ** (1 / power)
    spread = max(
        error / (power * max(estimate, error, 1e-300) ** (1 - 1 / power)),
        least ** (1 / power) * 0.7,
    )
    ends = (max(centre + sign * CRITICAL_VALUE * spread, 0) ** power for sign in (-1, 1))
    below, above = (abs(end - estimate) for end in ends)
    # At a kink the gap is large even if P = Q, so there it says nothing about the terms.
    gap = max(bound.optimism, 0) if power == 2 else 0
    gap += _extrapolated(f, on_x, on_y) + 2 * bound.withheld
    low, high = (
        estimate - math.hypot(below, missed),
        estimate + math.hypot(above, CRITICAL_VALUE * missed) + gap,
    )
    if (math.isinf(f.slope_at_infinity) and has_mass_beyond(on_x, on_y)) or (
        math.isinf(f.value_at_zero) and has_mass_beyond(-on_y, -on_x)
    ):
        # No sample of this size can vouch for a ratio beyond its number of rows.
        rows = np.array([n + len(on_y)], float)
        low, high = min(low, max(f.value(rows) / rows, f.value(1 / rows))[0] / 2), math.inf
    return float(max(low, 0)), float(min(high, f.maximum))
