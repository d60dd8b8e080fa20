"""Damped Newton ascent on the primal: a handful of steps when f* is smooth and λ is moderate."""

from dataclasses import replace

import numpy as np

from ..._compute import with_progress
from ..._options import Array
from .problem import Problem, Solution, tolerance

MAX_STEPS = 30


def _start(problem: Problem) -> tuple[Array, float, Array]:
    """The solution on binned rows, if the space has them, leaves a step or two for all rows."""
    space = problem.space
    if space.binned and (rough := newton(replace(problem, space=space.binned, label=None))):
        scores = space.values(rough.coefficients) + rough.shift
        if scores.max() < problem.f.slope_at_infinity:
            return rough.coefficients, rough.shift, scores
    return problem.start()


def newton(problem: Problem) -> Solution | None:
    """The solution, or None if the steps stall against the steep side of f*."""
    space, f, masses = problem.space, problem.f, problem.space.masses
    coefficients, shift, scores = _start(problem)
    conjugate = masses @ f.conjugate(scores)
    decrement = np.inf
    for _ in with_progress(range(MAX_STEPS), problem.label, MAX_STEPS):
        t = f.ratio(scores)
        alpha, penalty = t * masses, problem.penalty(coefficients)
        if decrement < 1e-7:
            solution = problem.certify(alpha, coefficients, shift, scores)
            if solution.gap <= tolerance(penalty):
                return solution
        weights = np.where(t > 0, masses / f.curvature(t), 0)  # (f*)″ = 1/f″
        if not 1e-12 < weights.sum() < 1e13 * penalty:
            return None
        solve = problem.newton_solver(weights, coefficients)
        step, shift_step = solve(space.discrepancy(alpha) - penalty * coefficients, 1 - alpha.sum())
        score_step = space.values(step) + shift_step
        bend, penalty_loss = problem.penalty_along(coefficients, step)
        decrement = bend + float(weights @ score_step**2)
        linear_part = alpha @ score_step
        length = 1.0
        while True:
            trial = scores + length * score_step
            trial_conjugate = masses @ f.conjugate(trial)
            # The loss against a linear gain, written so that terms of size 1/λ never appear.
            loss = trial_conjugate - conjugate - length * linear_part + penalty_loss(length)
            if loss <= 0.9 * length * decrement + 1e-13:
                break
            length /= 2
            if length < 1e-4:
                return None
        coefficients, shift = coefficients + length * step, shift + length * shift_step
        scores, conjugate = trial, trial_conjugate
    return None
