# %% [markdown]
# # 7. Corrections, and beyond
#
# ## 7.1 The question
#
# Chapter 6 took two leaps: from whole $n$ to 0, and from $p_1$ to a Gaussian. Why does the result work, and by how much does it
# miss? The slides answer with an exact formula for the remainder. We derive it twice, and then go past the slides to an error that can be
# trusted on real tables.

# %%
import numpy as np
import pandas as pd
from scipy import stats

import varest
from experiments import datasets
from experiments.publishing.chapter import Chapter, expect, panels, say, show_source, within
from experiments.publishing.style import results
from experiments.resampling import KERNEL_BANDWIDTH, deviation, errors_by_rank, load
from varest.pca.replica import Replica
from varest.pca.spectrum import data_spectrum

chapter = Chapter("07_corrections")
rng = np.random.default_rng(7)

# %% [markdown]
# ## 7.2 The result without replicas
#
# Let $K = U \operatorname{diag}(\omega)\, U^\top$, and write
#
# $$ X = U \operatorname{diag}\Big( \frac{\omega_k}{\Gamma + a\omega_k} \Big) U^\top, \qquad \chi_i = X_{ii}, \qquad \xi_i = 1 - \frac{a + b}{v_i + b} . \tag{7.1} $$
#
# **Theorem 7.1.** For every resample and all $a, b > 0$, with $r = \operatorname{diag}(\xi)\, [(a+b) X - I]$,
#
# $$ \ln\det(I + C/\Gamma) = \sum_i \ln \frac{v_i + b}{a + b} + \sum_k \ln \Big( 1 + \frac{a\omega_k}{\Gamma} \Big) + \ln\det(I + r). \tag{7.2} $$
#
# *Proof.* With $V = \operatorname{diag}(v)$, the left side is $\ln\det(I + VK/\Gamma)$ by Proposition 5.2. Since $X = K(\Gamma + aK)^{-1}$,
# $I + VK/\Gamma = [I + (V - a) X]\,(I + aK/\Gamma)$. The second factor gives the sum over $k$. For the first, $\frac{v_i + b}{a+b}\, \xi_i = \frac{v_i - a}{a + b}$
# shows that $I + (V - a)X = \frac{V + b}{a + b}\,(I + r)$. ∎
#
# The mean of the first two terms is the EC result (6.7). So EC is the choice to neglect $\ln\det(I + r) = \operatorname{Tr} r - \frac12 \operatorname{Tr} r^2 + \dots$,
# and the EC equations are what make that remainder small.
#
# **Corollary 7.2.** If $a$ and $b$ solve (6.6), then $\mathbb{E}\, r = 0$, and to second order the *free energy* $F = -\mathbb{E} \ln Z$ exceeds its EC value by
#
# $$ \Delta F = -\frac14\, \mathbb{E}[\xi^2] \sum_i \big( (a+b)\chi_i - 1 \big)^2 . \tag{7.3} $$
#
# *Proof.* The first equation of (6.6) says that $\mathbb{E}\,\xi_i = 0$. The $\xi_i$ are independent, so in
# $\mathbb{E} \operatorname{Tr} r^2 = \sum_{ij} \mathbb{E}[\xi_i \xi_j]\, [(a+b)X - I]_{ij}^2$ only the terms with $i = j$ survive. And $F$ is half the mean of (7.2). ∎
#
# The second equation of (6.6) says that $(a+b)\chi_i$ is 1 *on average over the points*. So $\Delta F$ measures how unlike one another the points are.
# The text of the slides has two sums over $i$ in (7.3); there is one.

# %%
rows, rate, gamma = 20, 1.0, 0.5
data = rng.normal(size=(rows, 10)) * rng.uniform(0.4, 1.6, (rows, 1))
route = Replica(data_spectrum(data, center=False), rate, per_row=False, label=None)
saddle = route.equations.on_real_axis(np.array([gamma]))
(a,), (b,), kernel, identity = saddle.a, saddle.b, data @ data.T / rows, np.eye(rows)

weights = rng.poisson(rate, (20_000, rows)) / rate
r = (1 - (a + b) / (weights + b))[:, :, None] * (
    (a + b) * kernel @ np.linalg.inv(gamma * identity + a * kernel) - identity
)
exact = np.linalg.slogdet(identity + weights[:, :, None] * kernel / gamma)[1]
ec_terms = (
    np.log((weights + b) / (a + b)).sum(axis=1)
    + np.linalg.slogdet(identity + a * kernel / gamma)[1]
)
remainder = np.linalg.slogdet(identity + r)[1]
chapter.record("without_replicas", *within(np.abs(exact - ec_terms - remainder).max(), 1e-10))

first_order, second_order = np.einsum("nii->n", r), -np.einsum("nij,nji->n", r, r) / 4
correction = route.free_energy_correction(saddle)[0]
missed = (remainder - first_order).mean() / 2
vanishes = abs(first_order.mean()) < 4 * stats.sem(first_order)
agrees = abs(second_order.mean() - correction) < 4 * stats.sem(second_order)
assert vanishes
assert agrees
chapter.record(
    "first_order",
    f"mean of Tr r: {first_order.mean():.3f} ± {stats.sem(first_order):.3f}",
    vanishes,
)
chapter.record(
    "second_order",
    f"formula {correction:.3f}, simulation {second_order.mean():.3f} ± {stats.sem(second_order):.3f}",
    agrees,
)
chapter.record(
    "misprint_sums",
    f"one sum gives {correction:.3f}, two {rows * correction:.2f}; simulation {second_order.mean():.3f}",
    agrees,
)
say(
    f"For 20 points of uneven lengths, (7.3) gives {correction:.3f}. The whole remainder, by simulation, is {missed:.3f}."
)

# %% [markdown]
# ## 7.3 The same correction from cumulants
#
# The replica picture gives a second view. Under $p_1$, the vector $x_i$ is Gaussian with the random variance $M = \Gamma/(v + b)$. (The law of $v$ is tilted as in (6.5), but the tilt vanishes as $n \to 0$.) EC replaces it with a Gaussian
# of the fixed variance $\bar M = \mathbb{E} M = \Gamma/(a+b)$. The logarithm of its characteristic function shows what is lost:
#
# $$ \ln \mathbb{E}\, e^{-M \lVert k \rVert^2 / 2} = -\frac{\bar M}{2} \lVert k \rVert^2 + \frac{\operatorname{Var} M}{8} \lVert k \rVert^4 - \dots \tag{7.4} $$
#
# **Proposition 7.3.** Keeping the quartic term of (7.4) to first order gives (7.3).
#
# *Proof.* Let $g$ be the Gaussian density of variance $\bar M$ in $n$ dimensions. Its transform is $e^{-\bar M \lVert k \rVert^2/2}$, so a factor
# $\lVert k \rVert^4 / 4$ is a second derivative in $\bar M$. Point $i$ therefore multiplies $\mathbb{E} Z^n$ by $1 + \frac12 \operatorname{Var} M \cdot \mathbb{E}_{p_2}[g''/g]$. With
# $u = \lVert x_i \rVert^2 / \bar M$, we find $\bar M^2 g''/g = \frac14 (u - n)^2 + \frac n2 - u$. Under $p_2$, $u$ is $\rho_i = (a+b)\chi_i$ times a $\chi^2$ variable
# with $n$ degrees of freedom, so the mean of this is $\frac{n(n+2)}{4} (\rho_i - 1)^2$. As $\operatorname{Var} M / \bar M^2 = \mathbb{E}\,\xi^2$, the change in
# $-\frac1n \ln \mathbb{E} Z^n$ tends to (7.3) as $n \to 0$. ∎

# %%
variances, probability = gamma / (route.equations.v + b), route.equations.probability
k_squared, mean_variance = 1e-3, probability @ variances
quartic = (
    np.log(probability @ np.exp(-variances * k_squared / 2)) + mean_variance * k_squared / 2
) / k_squared**2
cumulant_error = abs(8 * quartic / (probability @ (variances - mean_variance) ** 2) - 1)

n, rho = 3, 1.4
by_quadrature = stats.chi2(n).expect(lambda t: (rho * t - n) ** 2 / 4 + n / 2 - rho * t)
assert abs(by_quadrature - n * (n + 2) / 4 * (rho - 1) ** 2) < 1e-6
rhos = (a + b) * np.diag(kernel @ np.linalg.inv(gamma * identity + a * kernel))
from_cumulants = -2 * quartic / mean_variance**2 * np.sum((rhos - 1) ** 2)
chapter.record(
    "cumulants", *within(max(cumulant_error, abs(from_cumulants / correction - 1)), 1e-3)
)

# %% [markdown]
# ## 7.4 Correcting the null-space error
#
# By (5.5), the correction to $\Gamma Q$ is $\Gamma e^\mu\, d(2\Delta F)/d\epsilon$. Unlike (6.7), $\Delta F$ is not stationary, so $a$ and $b$ must move with $\epsilon$. As
# $\Gamma \to 0$ this has a closed form. Write $\zeta = \Gamma/a$, $\varphi_i = a\chi_i$, $\kappa_i = -d\varphi_i/d\ln\zeta$, and $\varphi$, $\kappa$ for their means.
# The atom at $v = \epsilon$ dominates, so (6.6) becomes $e^{-\mu}(a+b) = \epsilon + b$. Hence $\mathbb{E}\,\xi^2 = e^\mu - 1$ whatever $\epsilon$ is, and, using
# $a + b = a/\varphi$, $d\epsilon/d\ln\zeta = -a\kappa/\varphi$ at $\epsilon = 0$. Only $\sum_i (\varphi_i/\varphi - 1)^2$ is left to differentiate:
#
# $$ \Delta E(0^+) = -\zeta\, e^\mu (e^\mu - 1) \sum_i \Big( \frac{\varphi_i}{\varphi} - 1 \Big) \Big( \frac{\kappa_i}{\kappa} - \frac{\varphi_i}{\varphi} \Big). \tag{7.5} $$

# %%
show_source(Replica.null_space_correction.func)

# %%
name = "fives 100 × 784"
at_zero = (
    results("pca_thresholds")
    .query("data == @name and threshold == 0")
    .groupby("rate")
    .error.agg(["mean", "sem"])
)
rates = np.union1d(np.linspace(0.25, 4, 16), at_zero.index)
fits = [varest.pca_error(load(name), rate=mu, center=False, method="ec") for mu in rates]
theory = pd.DataFrame(
    [(fit.null_space_error, fit.null_space_correction) for fit in fits], rates, ["ec", "correction"]
)
gap = at_zero["mean"] - theory.ec[at_zero.index]

figure, (left, right) = panels(2)
dots = {"fmt": "o", "color": "black", "markersize": 3}
left.plot(rates, theory.ec, label="EC")
left.plot(rates, theory.ec + theory.correction, "--", label="EC, corrected")
left.errorbar(at_zero.index, at_zero["mean"], 2 * at_zero["sem"], label="simulation", **dots)
left.set(xlabel="rate μ", ylabel="null-space error")
left.legend()
right.plot(rates, theory.correction, "--", color="C1", label="correction (7.5)")
right.errorbar(at_zero.index, gap, 2 * at_zero["sem"], label="simulation − EC", **dots)
right.set(xlabel="rate μ", ylabel="difference", ylim=(0, 2.2))
right.legend(loc="upper left")
chapter.figure("opper5_correction", figure)

explained = theory.correction[gap.index].sum() / gap.sum()
expect((gap > 0).all() and 0.5 < explained < 1.2)
say(
    f"""At μ = 1 the simulation gives {at_zero["mean"][1.0]:.1f}, EC {theory.ec[1.0]:.1f}, and EC with its correction
    {theory.loc[1.0].sum():.1f}. Over all rates, the second order accounts for {explained:.0%} of what EC misses. It helps least near μ = 4, where a resample
    holds nearly every image and the null space is about to close."""
)
chapter.record(
    "opper_figure_5", f"the correction is {explained:.0%} of the gap", 0.5 < explained < 1.2
)

# %% [markdown]
# ## 7.5 Beyond the slides: one term for each row
#
# A correction in powers of $(a+b)\chi_i - 1$ is of no use when a few rows are far longer than the rest. But we can keep each row's own $\chi_i$ from the start.
# By (6.8), the resample acts on an undrawn row like the full data with the weight $a$ on every *other* row. Now
# $\chi_i = \frac1N y_i^\top (\Gamma + \frac aN \sum_j y_j y_j^\top)^{-1} y_i$ includes row $i$ itself, and the Sherman–Morrison formula takes it out:
#
# $$ Q(\Gamma) \approx \sum_i \frac{\chi_i}{1 - a \chi_i} . \tag{7.6} $$
#
# If all the $\chi_i$ equal their mean $1/(a+b)$, this is $N/b$ again. It costs one matrix product for each node of the contour, and $N$ times its
# $i$-th term is an error for row $i$. This is `method="per_row"`.

# %%
brute_force = results("pca_ranks").groupby(["data", "q"]).error.agg(["mean", "sem"])
names = brute_force.index.unique("data")
refits = results("pca_leave_one_out").set_index(["data", "q"]).error


def estimate(name, **options):
    if name.startswith("kernel"):
        return varest.pca_error(
            datasets.digits()[:200], kernel="rbf", bandwidth=KERNEL_BANDWIDTH, **options
        )
    return varest.pca_error(load(name), **options)


curves = {
    name: {method: estimate(name, rate=1, method=method) for method in ("ec", "per_row", "auto")}
    for name in names
}

figure, axes = panels(3, height=2.4, sharey=True)
for ax, name in zip(
    axes, ["spiked 200 × 20", "Student t₃ 200 × 50", "Student t₁.₅ 150 × 40"], strict=True
):
    truth = brute_force.loc[name]
    truth = truth[truth["mean"] > 0.05 * truth["mean"][0]]
    spread = 2 * truth["sem"] / truth["mean"]
    ax.fill_between(
        truth.index, 1 - spread, 1 + spread, color="0.75", linewidth=1.5, label="brute force"
    )
    for (method, fit), dashes in zip(curves[name].items(), ("-", "--", ":"), strict=True):
        ax.plot(truth.index, fit.error[truth.index] / truth["mean"], dashes, label=method)
    ax.set(xlabel="components", title=name, ylim=(0, 1.15))
axes[0].set_ylabel("error / brute force")
axes[0].legend(loc="lower left")
chapter.figure("pca_heavy_tails", figure)

# %% [markdown]
# With heavy tails, one $\Lambda$ fails outright and the per-row form recovers most of the loss. What remains has another cause. Formula (5.7) fixes a threshold,
# while a user fixes a number of components, and when one row can own a component the two differ. `method="auto"` therefore measures how uneven the rows are,
# by comparing (7.6) with (6.8), and refits when they are too uneven or too few.
#
# ## 7.6 Centring, kernels and leave-one-out
#
# **Centring.** Subtracting the mean once lets each held-out row leak into the fit. To centre inside every resample, append a constant column of huge size to the
# centred data. Any fit spends its first component on that column, and what is left is PCA about the resample's own mean. The column adds to $K$ one eigenvalue
# $\omega = \infty$ with the constant eigenvector. So each $\chi_i$, and the right side of (6.6), gains $1/(Na)$.

# %%
small = load("normal 32 × 25")
centred, thresholds = small - small.mean(axis=0), [0.2, 0.8, 2.0]
by_rule = varest.pca_error(small + 5, rate=1, method="per_row").error_below(thresholds)
by_column = varest.pca_error(
    np.c_[centred, np.full(len(small), 1e4)], rate=1, center=False, method="per_row"
).error_below(thresholds)
assert np.allclose(by_rule, by_column, rtol=1e-5)

# %% [markdown]
# **Kernels.** Only $K$ has entered, so any kernel matrix can take its place. This is the case $d = \infty$ of the slides: pass `kernel="rbf"`, a function, or a matrix.
#
# **Leave-one-out.** At $\mu = 1$ a resample holds only a share $1 - 1/e$ of the rows, so its error overstates that of a PCA fitted to all of them. As $\mu \to \infty$, every
# weight tends to 1, so $a \to 1$, and (7.6) becomes the exact resolvent with row $i$ left out. That limit is the library's default. It needs no contour, because the poles can be found directly.
#
# **Proposition 7.4.** Let row $i$ have the coordinates $z_k$ along the principal axes, divided by $\sqrt N$. Without that row, the new eigenvalues $\lambda$ and axes $u$ satisfy
#
# $$ \sum_k \frac{z_k^2}{\omega_k - \lambda} = 1, \qquad (u^\top z)^2 = \Big( \sum_k \frac{z_k^2}{(\omega_k - \lambda)^2} \Big)^{-1} . \tag{7.7} $$
#
# *Proof.* The covariance becomes $\operatorname{diag}(\omega) - z z^\top$. An eigenvector obeys $(\omega_k - \lambda) u_k = z_k\, (u^\top z)$. Solve for $u_k$. Multiplying by $z_k$ and summing gives
# the first equation, and $\lVert u \rVert = 1$ gives the second. ∎
#
# The left side rises from $-\infty$ to $+\infty$ between neighbouring $\omega_k$, so there is one root in each gap, and one between 0 and the smallest $\omega_k$. A few steps find each, and the row's
# squared projection on that axis is $N (u^\top z)^2$. (If two $\omega_k$ tie, or a $z_k$ is 0, that eigenvalue stays, with no projection.) With centring, dropping the row also moves the mean: with
# $c = N/(N-1)$, the covariance loses $c\, z z^\top$ and the held-out row becomes $c z$.
#
# ## 7.7 How close is each method?
#
# The *deviation* of a curve is its mean relative difference from brute force, over $q \le N/2$ components and while the error exceeds 5% of its start. The first six data sets are real.

# %%
order = sorted(
    names, key=lambda name: not any(word in name for word in ("digits", "cancer", "wine"))
)
rows = {}
for name in order:
    truth, size = brute_force.loc[name], len(load(name))
    mean = truth["mean"].to_numpy()
    rows[name] = {
        method: 100 * deviation(fit.error, mean, size) for method, fit in curves[name].items()
    }
    rows[name]["noise"] = 100 * deviation(mean + truth["sem"].to_numpy(), mean, size)
    rows[name]["route of auto"] = curves[name]["auto"].method
    checked = name in refits.index
    rows[name]["leave-one-out"] = (
        100 * deviation(estimate(name).error, refits[name].to_numpy(), size) if checked else np.nan
    )
deviations = pd.DataFrame.from_dict(rows, orient="index").rename_axis("data")
chapter.table("pca_deviation", deviations, ".2f")

on_digits = deviations.auto[deviations.index.str.contains("digits")].max()
expect(on_digits < 1 and deviations.auto.max() < 2)
assert deviations["leave-one-out"].max() < 1
say(
    f"""At rate 1, `auto` is within {on_digits:.2f}% on digits and {deviations.auto.max():.2f}% on every set. The default is within
    {deviations["leave-one-out"].max():.2f}% of refitting without each row in turn."""
)
kernel_deviation = deviations.loc["kernel digits 200", "ec"]
chapter.record(
    "infinite_dimension",
    f"Gaussian kernel on 200 digits: {kernel_deviation:.1f}% from simulation",
    kernel_deviation < 6,
)
worst = deviations.ec.idxmax()
chapter.record(
    "ec_robust",
    f"{deviations.ec.min():.1f}% from simulation at best, {deviations.ec.max():.0f}% on {worst}",
    deviations.ec.max() < 10,
)

# %% [markdown]
# Brute force only shows that we compute the resampling right. The real test is data that the fit has never seen.

# %%
seen, fresh = np.split(datasets.digits(), [1000])
principal_axes = np.linalg.svd(seen - seen.mean(axis=0), full_matrices=False)[2]
fresh_errors = errors_by_rank(principal_axes, fresh - seen.mean(axis=0), len(principal_axes) + 1)
truth, default = fresh_errors.mean(axis=0), varest.pca_error(seen)
candidates = {
    "leave-one-out": default.error,
    "training error": default.train_error,
    "μ = 1": curves["digits 1000 × 784"]["auto"].error,
    "μ = 3": varest.pca_error(seen, rate=3).error,
}

figure, ax = panels()
q = np.flatnonzero(truth > 0.05 * truth[0])
spread = 2 * stats.sem(fresh_errors[:, q]) / truth[q]
ax.fill_between(q, 1 - spread, 1 + spread, color="0.8", linewidth=0, label="fresh digits")
for (label, curve), dashes in zip(candidates.items(), ("-", "--", "-.", ":"), strict=True):
    ax.plot(q, curve[q] / truth[q], dashes, label=label)
ax.set(xlabel="components", ylabel="error / error on fresh digits")
ax.legend(loc="lower left")
chapter.figure("pca_fresh", figure)

off = {label: deviation(curve, truth, len(seen)) for label, curve in candidates.items()}
assert off["leave-one-out"] < 0.02
say(
    "The deviations from the fresh error are "
    + ", ".join(f"{value:.1%} for {label}" for label, value in off.items())
    + "."
)

# %% [markdown]
# ## 7.8 Where this stops holding
#
# **Dependent rows.** A held-out row must be new to the fit. If it has a near copy among the others, as in a time series or after duplication, every method here is too hopeful.

# %%
hundred = load("digits 100 × 784")
once, twice = (varest.pca_error(np.tile(hundred, (copies, 1))).error[50] for copies in (1, 2))
assert twice < 0.8 * once
say(
    f"With 50 components, 100 digits have a held-out error of {once:.1f}. Enter each twice and it appears to be {twice:.1f}."
)

# %% [markdown]
# **Choosing a rank.** The held-out error falls with every component, since a larger subspace is closer to any point. Its minimum therefore chooses nothing. The next chapter shows what does.
