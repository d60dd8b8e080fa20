"""From a fitted log ratio to an estimate of any divergence, with its standard error."""

import math
from dataclasses import dataclass

import numpy as np

from ..._options import Array
from ..generators import Generator
from .logistic import Design, residuals_and_weights

MAX_LOG_RATIO = 30.0
CAP=.2
POWER=0.5
MIX=0.5


def contributions(f: Generator, log_ratio: Array, from_x: Array, n: int, m: int) -> Array:
    """Each row's share of the variational bound E_P h − E_Q f*(h) at h = f′(r).

    Where r is huge, y hardly ever lands, and one row that does would swamp the mean over Q. Past
    a cap c, that mean is therefore taken from x instead, by E_Q g = E_P[g/r], with a share
    1 − c/r. The same is done for the mean over P where r is tiny.
    """
    r = np.exp(np.clip(log_ratio, -MAX_LOG_RATIO, MAX_LOG_RATIO))
    h = f.slope(r)
    conjugate = r * h - f.value(r)
    cap = CAP * min(n, m) ** POWER
    y_sees, x_sees = np.minimum(cap * m / min(n, m) / r, 1), np.minimum(cap * n / min(n, m) * r, 1)
    on_x = x_sees * h - (1 - y_sees) * conjugate / r
    on_y = (1 - x_sees) * r * h - y_sees * conjugate
    return np.where(from_x, on_x / n, on_y / m)


@dataclass(frozen=True)
class Evaluation:
    estimate: float
    variance: float
    optimism: float
    held_out: Array  # each row's log ratio, fitted without it


def evaluate_bound(f: Generator, design: Design, theta: Array, covariance: Array) -> Evaluation:
    """Average the bound on the fitted rows, which is too high, and on held-out rows, too low.

    At the penalty that the evidence chooses, the two biases cancel to second order.
    """
    n, m = design.n, design.m
    shares, held_out = np.empty(n + m), np.empty(n + m)
    single = covariance.astype(np.float32)

    def block(features: Array, from_x: Array, rows: slice) -> tuple[float, Array]:
        fitted = theta @ features
        residuals, weights = residuals_and_weights(fitted + design.offset, from_x)
        spread = np.maximum(np.einsum("ij,ij->j", single @ features, features), 0)
        held_out[rows] = fitted - spread * residuals / np.maximum(1 - weights * spread, 0.05)
        inside, outside, raised = (contributions(f, h, from_x, n, m) for h in (fitted, held_out[rows], fitted + 0.05))
        shares[rows] = (1-MIX)*inside + MIX*outside
        return float((inside - outside).sum()), features @ ((raised - inside) / 0.05)

    optimism, gradient = (sum(parts) for parts in zip(*design.map(block), strict=True))
    variance = n * shares[:n].var() + m * shares[n:].var()
    return Evaluation(float(shares.sum()), float(variance), float(optimism), held_out), float(gradient @ covariance @ gradient)
