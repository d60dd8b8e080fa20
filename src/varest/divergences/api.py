"""`divergence`: one call for every estimator."""

from typing import Any, Literal, overload

from .._compute import single_blas_thread
from .._inputs import check_magnitude, read_samples, with_indicators
from .._options import NanPolicy, Seed, check_choice, random_generator
from .auto.estimator import fit_auto
from .generators import KL, Generator, as_generator
from .kernel.estimator import fit_kernel
from .neighbours import knn_divergence, risk_divergence
from .results import AutoFit, Estimate, KernelFit, RatioFit
from .ulsif import fit_ulsif

KERNEL_METHODS = ("restricted", "nwj")
KL_METHODS = {"knn": knn_divergence, "risk": risk_divergence}
METHODS = ("auto", *KERNEL_METHODS, "ulsif", *KL_METHODS)


@overload
def divergence(x: Any, y: Any, *, method: Literal["auto"] = ..., **options: Any) -> AutoFit: ...
@overload
def divergence(
    x: Any, y: Any, *, method: Literal["restricted", "nwj"], **options: Any
) -> KernelFit: ...
@overload
def divergence(x: Any, y: Any, *, method: Literal["ulsif"], **options: Any) -> RatioFit: ...
@overload
def divergence(x: Any, y: Any, *, method: str, **options: Any) -> Estimate: ...
def divergence(  # type: ignore[misc]
    x: Any,
    y: Any,
    *,
    f: str | Generator = "kl",
    method: str = "auto",
    bandwidth: float | None = None,
    regularization: float | None = None,
    penalty: str | None = None,
    solver: str | None = None,
    nan_policy: NanPolicy = "raise",
    rng: Seed = None,
    progress: bool = True,
) -> Estimate:
    """Estimate D_f(P‖Q) = E_Q f(dP/dQ), in nats, from samples x ~ P and y ~ Q.

    `"restricted"` solves Theorem 2 of Ruderman et al. (2012). With n rows of x, m rows of y and
    g(α) = mean Φ(xᵢ) − Σ αⱼ Φ(yⱼ), it minimises mean f(mαⱼ) + ‖g(α)‖²/(2λ) over the simplex,
    and the first term is the estimate. `"nwj"` minimises over α ≥ 0 instead.

    Args:
        x: An array, list or data frame with one row per observation, and at least 10 rows.
        y: The same for Q. Data frames are matched to x by column name.
        f: `"kl"`, `"reverse_kl"`, `"squared_hellinger"`, `"chi2"`, `"total_variation"`,
            `"jensen_shannon"`, or the result of :func:`alpha` or :func:`generator`.
        method: `"auto"` needs no tuning and gives an interval. `"restricted"` and `"nwj"` are
            the paper's estimators; `"ulsif"`, `"knn"` and `"risk"` are its baselines, and the
            last two are for KL only.
        bandwidth: The length in the kernel exp(−d²/(2·bandwidth²)). By default 2·bandwidth² is
            the pooled variance. This and the next three are for `"restricted"` and `"nwj"`.
        regularization: λ; by default 1/n.
        penalty: `"squared"` (the default), or `"norm"` for the constraint ‖g(α)‖² ≤ λ.
        solver: `"fast"` (the default), or `"cvxopt"`, which needs the extra of that name.
        nan_policy: `"raise"`, or `"omit"` to drop rows with missing or infinite values.
        rng: A seed or Generator. Without one, the same call gives the same answer.
        progress: Show a bar for steps that take more than two seconds.

    Raises:
        ValueError: An argument is unusable; the message names it and the cause.
        ConvergenceError: A solver did not reach its tolerance.

    >>> import numpy as np
    >>> x, y = np.random.default_rng(0).normal(size=(2, 1000))
    >>> low, high = divergence(x + 1, y).interval
    >>> low < 0.5 < high
    True
    """
    check_choice("method", method, METHODS)
    f = as_generator(f)
    given = {
        "bandwidth": bandwidth,
        "regularization": regularization,
        "penalty": penalty,
        "solver": solver,
    }
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if options and method not in KERNEL_METHODS:
        raise ValueError(
            f'{" and ".join(options)} cannot be set with method="{method}"; '
            'pass method="restricted" or "nwj"'
        )
    if method in KL_METHODS and f is not KL:
        raise ValueError(f'f must be "kl" with method="{method}"; got {f.name!r}')
    samples = read_samples(x, y, nan_policy)
    if method != "auto":
        check_magnitude(samples[0], "x")
        check_magnitude(samples[1], "y")
    label = "divergence" if progress else None
    with single_blas_thread():
        if method in KERNEL_METHODS:
            return fit_kernel(samples, f, method, label, **options)
        if method in KL_METHODS:
            x, y = (with_indicators(sample, samples[2]) for sample in samples[:2])
            return Estimate(KL_METHODS[method](x, y, label), f.name, method)
        fit = fit_auto if method == "auto" else fit_ulsif
        return fit(samples, f, random_generator(rng), label)
