# %% [markdown]
# # 6. The EC replica result
#
# ## 6.1 The question
#
# Chapter 5 reduced the bootstrap to $\mathbb{E} \ln Z$, with $Z = \det(I + C/\Gamma)^{-1/2}$. Can that mean be found from the
# eigenvalues $\omega_k$ of $K$ alone? Approximately, yes, in two moves: *replicas* turn the mean of a logarithm into means
# of powers, and the *expectation consistent* (EC) approximation of Opper and Winther (2005) evaluates those.

# %%
import numpy as np
import pandas as pd
from scipy.optimize import fsolve

import varest
from experiments.publishing.chapter import Chapter, expect, panels, say, show_source, within
from experiments.publishing.style import results
from experiments.resampling import load
from varest.pca.equations import Equations, poisson_weights

chapter = Chapter("06_ec_replica")
rng = np.random.default_rng(6)

# %% [markdown]
# ## 6.2 Replicas
#
# Since $Z^n = 1 + n \ln Z + O(n^2)$,
#
# $$ \mathbb{E} \ln Z = \lim_{n \to 0} \frac1n \ln \mathbb{E} Z^n . \tag{6.1} $$
#
# For whole $n$, the power $Z^n$ is the integral (5.4) over $n$ independent copies of $x$, the *replicas*. Collect the $n$
# values at point $i$ in a vector $x_i$. The weights $v_i$ are independent, so the mean over resamples splits by points:
#
# $$ \mathbb{E} Z^n = \int \psi_1(x)\, \psi_2(x)\, dx, \qquad \psi_1(x) = \prod_i \mathbb{E}\, e^{-\frac{v_i}{2\Gamma} \lVert x_i \rVert^2}, \tag{6.2} $$
#
# where $\psi_2$ is the density of $n$ independent draws from $N(0, K)$. The randomness has gone, at a price. $\psi_1$ treats
# the points separately but is not Gaussian; $\psi_2$ is Gaussian but couples them. Either alone is easy to integrate.
# Their product is not.
#
# ## 6.3 The EC approximation
#
# EC lets each factor see a spherical Gaussian in place of the other. With two free numbers $a$ and $b$, define
#
# $$ Z_1 = \int \psi_1\, e^{-\frac{b}{2\Gamma} \lVert x \rVert^2} dx, \quad Z_2 = \int \psi_2\, e^{-\frac{a}{2\Gamma} \lVert x \rVert^2} dx, \quad Z_0 = \int e^{-\frac{a + b}{2\Gamma} \lVert x \rVert^2} dx , \tag{6.3} $$
#
# and let $p_1$, $p_2$ and $p_0$ be the integrands, normalised. In the slides, $a = \Gamma\Lambda$, $b = \Gamma\Lambda_1$ and
# $a + b = \Gamma\Lambda_0$. Exactly, $\mathbb{E} Z^n$ is $Z_1$ times the mean of $\psi_2\, e^{b \lVert x \rVert^2 / 2\Gamma}$ under
# $p_1$. The approximation takes that mean under the Gaussian $p_0$ instead, where it is $Z_2 / Z_0$. All three integrals are
# Gaussian once $v$ is fixed, so
#
# $$ \ln \mathbb{E} Z^n \approx \ln \frac{Z_1 Z_2}{Z_0} = N \ln \mathbb{E} \Big( \frac{v + b}{a + b} \Big)^{-n/2} - \frac n2 \sum_k \ln \Big( 1 + \frac{a \omega_k}{\Gamma} \Big). \tag{6.4} $$
#
# **Proposition 6.1.** (6.4) is stationary in $a$ and $b$ exactly when $p_0$, $p_1$ and $p_2$ give $\lVert x \rVert^2$ the same
# mean, that is, when
#
# $$ \frac{\mathbb{E}\,(v + b)^{-n/2 - 1}}{\mathbb{E}\,(v + b)^{-n/2}} = \frac{1}{a + b} = \frac1N \sum_k \frac{\omega_k}{\Gamma + a \omega_k} . \tag{6.5} $$
#
# *Proof.* The derivative of $\ln Z_1$ in $b$ is the mean of $-\lVert x \rVert^2 / 2\Gamma$ under $p_1$, and likewise for the other
# two. Now $b$ enters (6.4) through $\ln Z_1 - \ln Z_0$, and $a$ through $\ln Z_2 - \ln Z_0$. The three sides of (6.5) are the
# three means, divided by $N n \Gamma$. ∎
#
# For whole $n$ we can compare (6.4) with a simulation of $\mathbb{E} Z^n$.

# %%
rows, columns, rate, gamma = 20, 10, 1.0, 1.0
data = rng.normal(size=(rows, columns))
omega = np.linalg.eigvalsh(data.T @ data / rows)[::-1]
v, probability = poisson_weights(rate)


def replicated(a, b, n):
    return (
        rows * np.log(probability @ ((v + b) / (a + b)) ** (-n / 2))
        - n / 2 * np.log1p(a * omega / gamma).sum()
    )


def saddle(n):
    def mismatch(logs):
        a, b = np.exp(logs)
        tilted = probability * (v + b) ** (-n / 2)
        return (a + b) * np.array(
            [tilted @ (1 / (v + b)) / tilted.sum(), np.sum(omega / (gamma + a * omega)) / rows]
        ) - 1

    return np.exp(fsolve(mismatch, [0.0, 1.0], xtol=1e-12))


weights = rng.poisson(rate, (100_000, rows)) / rate
outer_products = np.einsum("ij,ik->ijk", data, data) / (rows * gamma)
log_z = -np.linalg.slogdet(np.eye(columns) + np.tensordot(weights, outer_products, 1))[1] / 2
moments = pd.DataFrame(
    {
        "n": n,
        "EC": replicated(*saddle(n), n),
        "simulation": np.log(np.exp(n * log_z).mean()),
        "standard error": np.exp(n * log_z).std() / np.exp(n * log_z).mean() / np.sqrt(len(log_z)),
    }
    for n in (1, 2, 3, 4)
)
chapter.table("replica_moments", moments)
worst = (moments.EC / moments.simulation - 1).abs().max()
assert worst < 0.03
chapter.record("replica_moments", f"within {worst:.1%} of simulation for n = 1 to 4", worst < 0.03)

(a, b), step = saddle(2), 1e-5
slopes = [
    (replicated(a + da, b + db, 2) - replicated(a - da, b - db, 2)) / (2 * step)
    for da, db in step * np.eye(2)
]
chapter.record("stationarity", *within(np.abs(slopes).max(), 1e-6))

# %% [markdown]
# The text of the slides writes $p_1$ with $e^{-\Lambda_1 x^\top x}$, without the $\tfrac12$ that $p_0$ has. Their own relation
# $\Lambda = \Lambda_0 - \Lambda_1$ needs it: without it, $b$ would be doubled in $Z_1$ alone.

# %%
doubled = rows * np.log(probability @ ((a + b) / (v + 2 * b))) - np.log1p(a * omega / gamma).sum()
truth = moments.simulation[1]
chapter.record(
    "misprint_half",
    f"at n = 2: simulation {truth:.2f}, with ½ {moments.EC[1]:.2f}, without {doubled:.2f}",
    abs(doubled / truth - 1) > 0.5,
)

# %% [markdown]
# ## 6.4 The limit n → 0
#
# Formula (6.4) makes sense for any real $n$, and the replica method assumes that it stays accurate down to 0.
#
# **Result 6.2 (the EC equations).** Let $a$ and $b$ solve
#
# $$ \mathbb{E}\, \frac{1}{v + b} = \frac{1}{a + b} = \frac1N \sum_k \frac{\omega_k}{\Gamma + a \omega_k} . \tag{6.6} $$
#
# Then
#
# $$ \mathbb{E} \ln\det(I + C/\Gamma) \approx N\, \mathbb{E} \ln \frac{v + b}{a + b} + \sum_k \ln \Big( 1 + \frac{a \omega_k}{\Gamma} \Big), \tag{6.7} $$
#
# $$ Q(\Gamma) \approx \frac Nb, \qquad \mathbb{E} \operatorname{Tr} G \approx \sum_{k=1}^d \frac{1}{\Gamma + a \omega_k} . \tag{6.8} $$
#
# *Derivation.* Put $n = 0$ in (6.5), and expand (6.4) to first order in $n$. For (6.8), apply the identities (5.5) to (6.7). By
# stationarity, $a$ and $b$ may be held fixed. Moving the atom of $v$ at 0 to $\epsilon$ gives the derivative $N e^{-\mu}/b$, which
# is $e^{-\mu} Q$ by (5.6). The derivative in $\Gamma$ is $\sum_k [1/(\Gamma + a\omega_k) - 1/\Gamma]$, where zero eigenvalues pad the
# sum to $d$ terms. ∎
#
# So the bootstrap acts like one fit to all the data, with every eigenvalue multiplied by $a(\Gamma)$.

# %%
equations = Equations(omega, rows, rate)
solution = equations.on_real_axis(np.array([gamma]))
log_determinant, simulated = equations.log_determinant(solution)[0], -2 * log_z.mean()
assert np.allclose([solution.a[0], solution.b[0]], saddle(0))
chapter.record(
    "replica_limit",
    *within(abs(-2 * replicated(*saddle(1e-6), 1e-6) / 1e-6 - log_determinant), 1e-4),
)
assert abs(log_determinant / simulated - 1) < 0.02
chapter.record(
    "free_energy",
    f"EC {log_determinant:.3f}, simulation {simulated:.3f}",
    abs(log_determinant / simulated - 1) < 0.02,
)
say(f"For the data above, (6.7) gives {log_determinant:.3f} and the simulation {simulated:.3f}.")

# %% [markdown]
# **Corollary 6.3 (the null space).** A resample spans at most $N(1 - e^{-\mu})$ directions on average. If $K$ has a higher rank, solve
# $\frac1N \sum_k \frac{\Lambda\omega_k}{1 + \Lambda\omega_k} = 1 - e^{-\mu}$ for $\Lambda$. Then
#
# $$ E(0^+) \approx \frac{N (e^\mu - 1)}{\Lambda} . \tag{6.9} $$
#
# *Proof.* Let $\Gamma \to 0$ with $a = \Gamma\Lambda$ and $b$ of order $\Gamma$. The atom at $v = 0$ dominates the left side of (6.6), so
# $e^{-\mu}/b = 1/(a+b)$, that is, $b = a/(e^\mu - 1)$. The right side, times $a$, is the equation for $\Lambda$. And $\Gamma Q = N\Gamma/b$. ∎
#
# If the rank is lower, $a$ and $b$ stay positive and EC gives $E(0^+) = 0$. It overlooks the rare resamples that lose rank.
#
# ## 6.5 Solving the equations
#
# On the circle of (5.7) the equations are complex and have many roots. Only one is right. Write $\zeta = \Gamma/a$ and
# $\varphi = \frac1N \sum_k \omega_k / (\omega_k + \zeta)$. Then (6.6) is a fixed point of the map
#
# $$ a \;\mapsto\; b = a\, \frac{1 - \varphi}{\varphi} \;\mapsto\; T(a) = \frac{\mathbb{E}[v/(v+b)]}{\mathbb{E}[1/(v+b)]} . \tag{6.10} $$
#
# **Proposition 6.4.** For $0 < \arg \Gamma < \pi$, the map $T$ has at most one fixed point in the sector $0 < \arg a < \arg \Gamma$, and
# $\lvert T' \rvert \le 1$ at that point.
#
# *Proof.* For $\operatorname{Im} w > 0$ and a random $t \ge 0$, let $H(w) = \mathbb{E}[t/(t+w)]\, /\, \mathbb{E}[1/(t+w)]$. Multiply above and
# below by the conjugate of the denominator, and write $W = \lvert t + w \rvert^{-2}$. The imaginary part of $H$ then has the sign of
# $\mathbb{E}[W]\, \mathbb{E}[t^2 W] - \mathbb{E}[t W]^2$, which is non-negative by Cauchy–Schwarz. Also $H/w = 1/\mathbb{E}[w/(t+w)] - 1$, and
# $w/(t+w)$ has a non-negative imaginary part. So $0 \le \arg H \le \arg w$. With $t = v$ this gives $0 \le \arg T \le \arg b$. With $t$ drawn
# from the $N$ eigenvalues of $K$, $(1-\varphi)/\varphi = \zeta / H(\zeta)$ has an argument between 0 and
# $\arg \zeta = \arg\Gamma - \arg a$, so $\arg b \le \arg \Gamma$. Thus $T$ maps the sector into itself. By Schwarz's lemma, an analytic map of
# such a domain into itself, other than the identity, has at most one fixed point, and does not stretch hyperbolic distances. ∎
#
# The library starts on the positive axis, where the root is real, and follows it round the circle by Newton's method. It
# never leaves the sector, and accepts only a root with $\operatorname{Re} T' < 1$, which rules out the repelling roots near the cut.

# %%
show_source(Equations.follow, Equations._newton)

# %% [markdown]
# Counting eigenvalues needs no integral at all. At $\Gamma = -\lambda + i0$ each eigenvalue above $\lambda$ makes one factor of
# $\det(I + C/\Gamma)$ negative, so the count is the imaginary part of (6.7), divided by $-\pi$. The error with $q$ components is
# $E(\lambda)$ at the smallest $\lambda$ that keeps $q$.
#
# ## 6.6 The figures of the slides
#
# The simulations below refit PCA to each resample, in code that shares nothing with the EC solver. The slides do not give their
# random data, so we draw our own. First, what resampling does to a spectrum:

# %%
simulation = results("pca_thresholds")


def batches(name, rate, column, exact=False):
    """One row for each batch of resamples, and one column for each threshold."""
    chosen = simulation[
        (simulation.data == name) & (simulation.rate == rate) & (simulation.exact == exact)
    ]
    return chosen.pivot(index="run", columns="threshold", values=column)


def histogram(ax, name, rate, skip=0):
    kept = batches(name, rate, "kept")
    edges = kept.columns.to_numpy()
    heights = -np.diff(kept, axis=1) / np.diff(edges) / load(name).shape[1]
    heights, edges = pd.DataFrame(heights[:, skip:]), edges[skip:]
    ax.stairs(heights.mean(), edges, fill=True, color="0.8", label="simulation")
    ax.errorbar(
        (edges[1:] + edges[:-1]) / 2,
        heights.mean(),
        2 * heights.sem(),
        fmt="none",
        color="0.3",
        capsize=0,
    )
    ax.set(xlabel="eigenvalue λ", ylabel="density")
    return heights.mean().to_numpy(), edges


def ec(name, rate):
    return varest.pca_error(load(name), rate=rate, center=False, method="ec")


def spectrum(name):
    return np.linalg.svd(load(name), compute_uv=False) ** 2 / len(load(name))


name = "normal 50 × 25"
figure, axes = panels(3, sharey=True, height=2.2)
axes[0].vlines(spectrum(name), 0, 1, linewidth=0.8)
axes[0].set(xlabel="eigenvalue λ", ylabel="density", title="the data's eigenvalues")
tails = []
for ax, mu in zip(axes[1:], (1, 3), strict=True):
    heights, edges = histogram(ax, name, mu)
    tails.append(heights[edges[:-1] > spectrum(name)[0]].sum() * (edges[1] - edges[0]))
    ax.set(title=f"bootstrap, μ = {mu}", ylabel="")
for ax in axes:
    ax.set_xlim(0, 4.5)
chapter.figure("opper1_histograms", figure)
expect(tails[0] > tails[1] > 0)
say(
    f"""Resampling smears the spectrum, and less so at a higher rate: {tails[0]:.1%} of the eigenvalues exceed the data's largest at
    μ = 1, and {tails[1]:.1%} at μ = 3."""
)
chapter.record(
    "opper_figure_1",
    f"mass above the top eigenvalue: {tails[0]:.1%} at μ = 1, {tails[1]:.1%} at μ = 3",
    tails[0] > tails[1] > 0,
)


# %%
def misplaced(name, rate, heights, edges):
    """The share of the eigenvalues in the histogram's range that EC puts into another bin."""
    predicted = (
        -np.diff(ec(name, rate).components_above(edges)) / np.diff(edges) / load(name).shape[1]
    )
    return np.abs(predicted - heights).sum() / heights.sum() / 2


figure, ax = panels()
share = misplaced(name, 3, *histogram(ax, name, 3))
fine = np.linspace(0.005, 4.5, 900)
ax.plot(fine, ec(name, 3).eigenvalue_density(fine), label="EC")
ax.set_xlim(0, 4.5)
ax.legend()
chapter.figure("opper2_density", figure)
expect(share < 0.05)
say(f"EC, from the 25 eigenvalues alone, puts all but {share:.1%} of the mass into the right bins.")
chapter.record("opper_figure_2", f"{share:.1%} of the mass is in another bin", share < 0.05)

# %% [markdown]
# The narrow peaks near 0 are the smallest eigenvalues, which resampling moves too little to merge.
#
# Now the error. With 32 points in 25 dimensions, the training error, which is the sum of the dropped eigenvalues, is far too
# hopeful. For spherical data the *true* error is known: each dropped direction costs exactly 1.


# %%
def error_bars(ax, name, rate, every=2):
    errors = batches(name, rate, "error")
    shown = errors.iloc[:, ::every]
    ax.errorbar(
        shown.columns,
        shown.mean(),
        2 * shown.sem(),
        fmt="o",
        color="black",
        markersize=2.5,
        label="simulation",
    )
    ax.set(xlabel="threshold λ", ylabel="error")
    return errors.mean()


def distance(curve, simulated):
    """The mean relative difference, where the error exceeds 5% of its largest value."""
    return np.abs(curve / simulated - 1)[simulated > 0.05 * simulated.max()].mean()


name = "normal 32 × 25"
figure, ax = panels(height=2.8)
simulated = error_bars(ax, name, 3)
fine, values = np.linspace(0, 5, 300), spectrum(name)
ax.plot(fine, ec(name, 3).error_below(fine), label="EC")
ax.plot(
    fine, (values < fine[:, None]) @ values, "--", drawstyle="steps-post", label="training error"
)
ax.plot(fine, (values < fine[:, None]).sum(axis=1), ":", drawstyle="steps-post", label="true error")
ax.legend()
chapter.figure("opper3_error", figure)

grid = simulated.index.to_numpy()
true_error, predicted = (values < grid[:, None]).sum(axis=1)[1:], ec(name, 3).error_below(grid)
from_truth, training_miss = (
    distance(predicted[1:], true_error),
    distance(((values < grid[:, None]) @ values)[1:], true_error),
)
off = distance(predicted, simulated)
expect(off < 0.03)
say(
    f"EC is {off:.1%} from the simulation on average. It is {from_truth:.0%} from the true error, where the training error is {training_miss:.0%} away."
)
chapter.record(
    "opper_figure_3",
    f"EC {off:.1%} from simulation and {from_truth:.0%} from the true error; training error {training_miss:.0%}",
    off < 0.03 and from_truth < training_miss / 2,
)

# %% [markdown]
# The theory needs Poisson counts, while an ordinary bootstrap makes exactly $\mu N$ draws. The slides do not say which they simulate. How much does that matter?

# %%
fixed = batches(name, 3, "error", exact=True)
apart = distance(fixed.mean(), simulated)
noise = (np.hypot(fixed.sem(), batches(name, 3, "error").sem()) / simulated)[
    simulated > 0.05 * simulated.max()
].mean()
expect(apart < 0.03)
say(
    f"Even with only 32 points, the two simulations are {apart:.1%} apart on average, and their own noise is {noise:.1%}."
)
chapter.record("setting_poisson", f"the two errors are {apart:.1%} apart at N = 32", apart < 0.03)

# %% [markdown]
# Last, real data: 100 handwritten fives. The slides name neither the source nor the scale of their digits. We take MNIST, with
# pixels in $[0, 1]$ and the mean image subtracted. There are more pixels than images, so an error remains in the null space even at λ = 0.

# %%
name = "fives 100 × 784"
figure, (left, right) = panels(2)
share = misplaced(name, 1, *histogram(left, name, 1, skip=1))
fine = np.linspace(0.02, 1, 300)
digits = ec(name, 1)
left.plot(fine, digits.eigenvalue_density(fine), label="EC")
left.legend()
simulated = error_bars(right, name, 1)
right.plot(np.r_[0, fine], digits.error_below(np.r_[0, fine]), label="EC")
right.set_ylim(0, None)
right.legend(loc="lower right")
chapter.figure("opper4_digits", figure)

off = distance(digits.error_below(simulated.index.to_numpy()), simulated)
expect(share < 0.05 and off < 0.06)
say(
    f"EC misplaces {share:.1%} of the eigenvalues shown. Its error is {off:.1%} from the simulation on average, and too low."
)
expect((digits.error_below(simulated.index.to_numpy()) < simulated).mean() > 0.9)
chapter.record(
    "opper_figure_4",
    f"{share:.1%} of the mass in another bin; error {off:.1%} from simulation",
    share < 0.05 and off < 0.06,
)
chapter.record("ec_survives", f"after continuation, within {off:.1%} on digits", off < 0.06)
chapter.record(
    "setting_digits",
    f"MNIST in [0, 1] gives a null-space error of {simulated.iloc[0]:.1f}, on the slides' axis of 2 to 22",
    2 < simulated.iloc[0] < 22,
)

# %% [markdown]
# ## 6.7 Where this stops holding
#
# One number $a$ stands in for the weights of all the points, and one $b$ for the rest of the data as each point sees it. That is fair
# if the points are alike. Gaussian points are; digits are less so, which is the gap in the last figure. The next chapter computes that gap,
# and then removes most of it.
