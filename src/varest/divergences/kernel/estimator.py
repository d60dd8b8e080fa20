"""From two samples to a fit of Theorem 2."""

from dataclasses import dataclass

import numpy as np

from ..._columns import Layout
from ..._inputs import with_indicators
from ..._kernels import resolve_bandwidth, squared_kernel_norm
from ..._options import Array, check_choice, check_positive
from ..generators import Generator
from ..results import KernelFit, RatioModel
from . import reference
from .problem import Problem, Solution
from .solve import solve
from .spaces import FeatureSpace, GramSpace, KernelExpansion, choose_space

MIN_REGULARIZATION = 1e-10


@dataclass(frozen=True)
class KernelRatio:
    """r(z) = (f*)′(h(z) + ν)."""

    f: Generator
    witness: KernelExpansion
    shift: float
    layout: Layout

    def __call__(self, points: Array) -> Array:
        scores = self.witness(with_indicators(points, self.layout)) + self.shift
        # Rows of y can sit exactly where (f*)′ jumps; rounding must not push them over.
        with np.errstate(over="ignore"):
            return self.f.ratio(scores * (1 - 1e-6) if self.f.kinks else scores)


def fit_kernel(
    samples: tuple[Array, Array, Layout],
    f: Generator,
    method: str,
    label: str | None,
    *,
    bandwidth: float | None = None,
    regularization: float | None = None,
    penalty: str = "squared",
    solver: str = "fast",
) -> KernelFit:
    check_choice("penalty", penalty, ("squared", "norm"))
    check_choice("solver", solver, ("fast", "cvxopt"))
    constrained = penalty == "norm"
    if regularization is None and constrained:
        raise ValueError(
            'regularization has no default with penalty="norm": 1/n is often infeasible'
        )
    layout = samples[2]
    x, y = (with_indicators(sample, layout) for sample in samples[:2])
    bandwidth = resolve_bandwidth(bandwidth, x, y)
    weight = (
        1 / len(x) if regularization is None else check_positive("regularization", regularization)
    )
    if weight < MIN_REGULARIZATION:
        raise ValueError(
            f"regularization must be at least {MIN_REGULARIZATION:g}, below which rounding in the "
            f"kernel decides the answer; got {weight:g}"
        )

    if solver == "cvxopt":
        if max(len(x), len(y)) > reference.MAX_ROWS:
            raise ValueError(
                f'solver="cvxopt" takes at most {reference.MAX_ROWS:,} rows a sample; '
                'use solver="fast"'
            )
        gram = GramSpace(x, y, bandwidth)
        problem = Problem(gram, f, weight, method == "restricted", constrained)
        solution = reference.solve_with_cvxopt(problem, gram)
    else:
        space = choose_space(x, y, bandwidth, min(max(1e-8 * weight, 2e-14), 1e-10))
        if constrained and isinstance(space, FeatureSpace) and space.truncated:
            raise ValueError(
                f'penalty="norm" needs the exact kernel, which {len(y):,} rows of y put out of '
                'reach; use penalty="squared" or method="auto"'
            )
        problem = Problem(
            space, f, weight, method == "restricted", constrained, label if len(y) > 2000 else None
        )
        solution = solve(problem)

    space, alpha, gap = problem.space, solution.alpha, solution.gap
    rank, kernel_error = None, 0.0
    if isinstance(space, FeatureSpace):
        rank, kernel_error = space.size, float(space.features.residuals.mean())
        gap += _unseen_mmd(space, x, y, solution, label) / (2 * weight)
    ratio = KernelRatio(f, space.expansion(solution.coefficients), solution.shift, layout)
    estimate = max(float(f.value(len(y) * alpha).mean()), 0.0)
    return KernelFit(
        estimate=estimate,
        f=f.name,
        method=method,
        _model=RatioModel.of(ratio, *samples),
        objective=estimate + (0 if constrained else solution.squared_mmd / (2 * weight)),
        gap=gap,
        dual=alpha,
        bandwidth=bandwidth,
        regularization=weight,
        rank=rank,
        kernel_error=kernel_error,
    )


def _unseen_mmd(
    space: FeatureSpace, x: Array, y: Array, solution: Solution, label: str | None
) -> float:
    """The part of ‖g(α)‖² outside the features' span, or a bound on it if that is negligible.

    h lies in the span, so the primal value holds for the exact kernel; this corrects the dual.
    """
    weights = np.concatenate([np.full(len(x), 1 / len(x)), -solution.alpha])
    if not space.truncated:
        return float(np.abs(weights) @ np.sqrt(space.features.residuals)) ** 2
    whole = squared_kernel_norm(np.vstack([x, y]), weights, space.bandwidth, label)
    return max(whole - solution.squared_mmd, 0.0)
