# %% [markdown]
# # 3. Theorem 2: an estimator from two samples
#
# ## 3.1 The question
#
# We have $x_1, \dots, x_n$ from $P$ and $y_1, \dots, y_m$ from $Q$. Chapter 2 ended with the need to keep
# the test function smooth. So take $h$ from the Hilbert space $\mathcal H$ of the Gaussian kernel
# $k(a, b) = \exp(-\lVert a - b \rVert^2 / \sigma)$, in which $h(z) = \langle h, \Phi(z) \rangle$ for
# $\Phi(z) = k(z, \cdot)$, and charge a convex penalty $\Omega$:
#
# $$ \mathcal E = \sup_{h \in \mathcal H} \Big\lbrace \frac1n \sum_i h(x_i) - R(h) - \Omega(h) \Big\rbrace . \tag{3.1} $$
#
# Here $R$ is the restricted conjugate for the sample $y$. This is a search through infinitely many
# dimensions. Can it be made finite, and what does its answer mean? In the library, $\sigma$ is
# $2 \cdot \texttt{bandwidth}^2$ and the penalty's weight $\lambda$ is `regularization`.

# %%
import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

import varest
from experiments.publishing.chapter import Chapter, expect, panels, say, show_source, within
from experiments.publishing.style import MARKERS, results
from varest.divergences.kernel.newton import newton
from varest.divergences.kernel.problem import Problem

chapter = Chapter("03_theorem_2")

# %% [markdown]
# ## 3.2 The dual
#
# Let $\Delta$ be the simplex of weights $\alpha_j \ge 0$ that sum to 1, and write
#
# $$ F(\alpha) = \frac1m \sum_j f(m \alpha_j), \qquad g(\alpha) = \frac1n \sum_i \Phi(x_i) - \sum_j \alpha_j \Phi(y_j). \tag{3.2} $$
#
# **Theorem 3.1 (the paper's Theorem 2, equation 7).** For any convex $\Omega$ that is finite somewhere,
# and for which (3.1) is finite,
#
# $$ \mathcal E = \min_{\alpha \in \Delta} \,\lbrace F(\alpha) + \Omega^\ast(g(\alpha)) \rbrace . \tag{3.3} $$
#
# *Proof.* Let $\bar x = \frac1n \sum_i \Phi(x_i)$. Then (3.1) is the conjugate of a sum,
# $\mathcal E = (R + \Omega)^\ast(\bar x)$. We show that it is the *infimal convolution* of the conjugates,
#
# $$ (R + \Omega)^\ast(\bar x) = \min_{u \in \mathcal H} \,\lbrace R^\ast(u) + \Omega^\ast(\bar x - u) \rbrace , \tag{3.4} $$
#
# and then compute $R^\ast$.
#
# *Step 1: at most.* For any $h$ and $u$, add the Fenchel–Young inequalities
# $\langle h, u \rangle - R(h) \le R^\ast(u)$ and $\langle h, \bar x - u \rangle - \Omega(h) \le \Omega^\ast(\bar x - u)$.
#
# *Step 2: equality.* Define $W(e) = \sup_h \lbrace \langle h, \bar x \rangle - R(h + e) - \Omega(h) \rbrace$,
# so that $W(0) = \mathcal E$. It is concave. It is also continuous, because $R$ changes by at most
# $\max_j \lvert e(y_j) \rvert \le \lVert e \rVert$. So a hyperplane touches it from above at 0: there is a $u$
# with $W(e) + \langle e, u \rangle \le \mathcal E$ for all $e$. Take the supremum of the left side over $e$
# and $h$, with $h + e$ as a new variable. It splits into $R^\ast(u) + \Omega^\ast(\bar x - u)$.
#
# *Step 3: the conjugate of $R$.* Putting $r_j = m \alpha_j$ in (1.5) gives
# $R(h) = \max_{\alpha \in \Delta} \lbrace \langle h, \sum_j \alpha_j \Phi(y_j) \rangle - F(\alpha) \rbrace$. So $R$ is
# the conjugate of $G(u) = \min \lbrace F(\alpha) : \alpha \in \Delta, \sum_j \alpha_j \Phi(y_j) = u \rbrace$. As $\Delta$
# is compact, $G$ is convex and lower semicontinuous, and so $R^\ast = G$ by biconjugation (Theorem 1.2, which
# holds in a Hilbert space too). Put this into (3.4). ∎
#
# The paper's proof takes $n = m$ and the $\Phi(y_j)$ to be linearly independent. Ours needs neither, so
# tied rows are allowed.
#
# **Corollary 3.2 (the paper's Corollary 3, equations 9 and 10).** For $\Omega(h) = \frac\lambda2 \lVert h \rVert^2$,
#
# $$ \mathcal E = \min_{\alpha \in \Delta} \Big\lbrace F(\alpha) + \frac{\lVert g(\alpha) \rVert^2}{2 \lambda} \Big\rbrace , \tag{3.5} $$
#
# and for $\Omega(h) = \sqrt\lambda\, \lVert h \rVert$,
#
# $$ \mathcal E = \min_{\alpha \in \Delta} \,\lbrace F(\alpha) : \lVert g(\alpha) \rVert \le \sqrt\lambda \rbrace . \tag{3.6} $$
#
# *Proof.* $\langle h, g \rangle - \frac\lambda2 \lVert h \rVert^2$ peaks at $h = g/\lambda$, with the value
# $\lVert g \rVert^2 / 2\lambda$. By Cauchy–Schwarz, $\langle h, g \rangle - \sqrt\lambda \lVert h \rVert$ has the
# supremum 0 if $\lVert g \rVert \le \sqrt\lambda$, and is unbounded along $g$ otherwise. ∎
#
# The whole optimum is the **objective**. Its first term $F(\alpha)$ is the **estimate**: it is (1.1) with
# $m \alpha_j$ for the ratio at $y_j$. With the unrestricted bound in (3.1), a similar proof gives the same
# programme over all $\alpha \ge 0$: the growth of $F$ replaces the compactness of $\Delta$. That is NWJ's estimator M2, `method="nwj"`.
#
# ## 3.3 Solving it
#
# Step 1 gives a certificate. Any $\alpha$ is an upper bound and any $h$ a lower bound, and their difference
# is a sum of Fenchel–Young gaps. Every fit reports it as `gap`.

# %%
show_source(Problem.certify)

# %% [markdown]
# The paper hands (3.5) to CVXOPT, and so does `solver="cvxopt"`. The default solver instead climbs the
# primal, in $h$ and the constant $\nu$ of (1.6), by Newton's method. That has no constraints and takes a
# handful of steps. If it stalls, or if $f$ has a kink, an interior-point method takes over.

# %%
show_source(newton)

# %% [markdown]
# To check the theorem and the solver at once, we maximise (3.1) directly with a general-purpose optimiser,
# on two small samples of unequal size.

# %%
rng = np.random.default_rng(3)
x, y = rng.normal(0.9, 1, (10, 2)), rng.normal(0, 1, (13, 2))
pooled, penalty_weight = np.vstack([x, y]), 0.12
kernel = np.exp(-cdist(pooled, pooled, "sqeuclidean") / 2)
features = np.linalg.cholesky(kernel)
penalties = {
    "squared": lambda w: penalty_weight / 2 * w @ w,
    "norm": lambda w: np.sqrt(penalty_weight * w @ w),
}


def primal(f, omega, y_features):
    def loss(point):
        w, nu = point[:-1], point[-1]
        scores = np.minimum(y_features @ w + nu, f.slope_at_infinity - 1e-9)
        return f.conjugate(scores).mean() - nu - (features[: len(x)] @ w).mean() + omega(w)

    inside = {
        "type": "ineq",
        "fun": lambda v: min(f.slope_at_infinity, 50) - y_features @ v[:-1] - v[-1],
    }
    start = np.full(len(pooled) + 1, 0.01)
    return -minimize(
        loss, start, method="SLSQP", constraints=inside, tol=1e-13, options={"maxiter": 999}
    ).fun


def fit(y=y, **options):
    return varest.divergence(
        x, y, **{"method": "restricted", "bandwidth": 1, "regularization": penalty_weight} | options
    )


smooth = [f for f in (*varest.GENERATORS.values(), varest.alpha(1.5)) if not f.kinks]
duality = pd.DataFrame(
    {
        "f": f.name,
        "penalty": name,
        "primal": primal(f, omega, features[len(x) :]),
        "dual": fit(f=f, penalty=name).objective,
        "dual by CVXOPT": fit(f=f, penalty=name, solver="cvxopt").objective,
    }
    for f in smooth
    for name, omega in penalties.items()
)
chapter.table("theorem2_duality", duality, ".5f")
assert (duality.dual > 1e-3).all()  # neither penalty has switched h off
assert np.allclose(duality.dual, duality["dual by CVXOPT"], rtol=0, atol=1e-6)
errors = (duality.primal - duality.dual).abs().groupby(duality.penalty).max()
chapter.record("equation_9", *within(errors["squared"], 1e-5))
chapter.record("equation_10", *within(errors["norm"], 1e-5))

# %% [markdown]
# Theorem 3.1 is for any penalty, so here is a third, $\Omega = \frac\lambda4 \lVert h \rVert^4$, whose conjugate
# is $\frac34 \lambda^{-1/3} \lVert g \rVert^{4/3}$. We also check the claim about tied rows.

# %%
kl = varest.GENERATORS["kl"]


def discrepancy(alpha):
    return features[: len(x)].mean(axis=0) - alpha @ features[len(x) :]


def quartic_dual(logits):
    alpha = np.exp(logits) / np.exp(logits).sum()
    size = np.linalg.norm(discrepancy(alpha))
    return kl.value(len(y) * alpha).mean() + 0.75 * penalty_weight ** (-1 / 3) * size ** (4 / 3)


quartic = primal(kl, lambda w: penalty_weight / 4 * (w @ w) ** 2, features[len(x) :])
chapter.record(
    "theorem_2", *within(abs(quartic - minimize(quartic_dual, np.zeros(len(y))).fun), 1e-5)
)

tied = [*range(len(y)), 0, 0, 1]
error = abs(primal(kl, penalties["squared"], features[len(x) :][tied]) - fit(y[tied]).objective)
chapter.record("independence_not_needed", "with tied rows, " + within(error, 1e-5)[0], error < 1e-5)

# %% [markdown]
# ## 3.4 What the two terms mean
#
# **Matching moments.** $\lVert g(\alpha) \rVert$ is the *maximum mean discrepancy* (MMD; Gretton et al. 2012)
# between $x$ and the reweighted $y$: the largest difference in the mean of any $h$ with
# $\lVert h \rVert \le 1$. Alone, it would ask for weights that make $y$ look like $x$ at any price.
#
# **Maximum entropy.** For KL, $F(\alpha) = \ln m - H(\alpha)$, where $H$ is the entropy. Alone, it would ask for
# equal weights. So (3.6) picks the weights of greatest entropy among those that match $x$ well enough. As
# always with maximum entropy, they form an exponential family, $\alpha_j \propto e^{h(y_j)}$.

# %%
result = fit()
signed = np.r_[np.full(len(x), 1 / len(x)), -result.dual]
mmd_term = signed @ kernel @ signed / (2 * penalty_weight)
chapter.record("mmd_reading", *within(abs(result.objective - result.estimate - mmd_term), 1e-9))

witness = (kernel @ signed / penalty_weight)[len(x) :]
gibbs_error = np.abs(np.exp(witness) / np.exp(witness).sum() - result.dual).max()
entropy_error = abs(result.estimate - np.log(len(y)) - result.dual @ np.log(result.dual))
chapter.record("maxent_reading", *within(max(gibbs_error, entropy_error), 1e-5))

# %% [markdown]
# For a general $f$, equality in (1.3) gives $m\alpha_j = (f^\ast)'(h(y_j) + \nu)$. The right side makes sense at
# any point, which extends the estimated ratio beyond the sample:
#
# $$ \hat r(z) = (f^\ast)'(h(z) + \nu). \tag{3.7} $$

# %%
big_x, big_y = rng.normal(1, 1, 500), rng.normal(0, 1, 500)
grid = np.linspace(-3, 3.5, 200)
figure, (left, right) = panels(2)
left.semilogy(grid, np.exp(grid - 0.5), color="0.6", linewidth=3, label="true ratio")
for method, style in (("restricted", "-"), ("nwj", "--")):
    left.semilogy(
        grid, varest.divergence(big_x, big_y, method=method).ratio(grid), style, label=method
    )
left.set(xlabel="$z$", ylabel="$dP/dQ$")
left.legend()

weights = np.geomspace(1e-6, 10, 29)
path = [varest.divergence(big_x, big_y, method="restricted", regularization=w) for w in weights]
right.axhline(0.5, color="0.6", linewidth=3, label="true KL")
right.semilogx(weights, [r.estimate for r in path], label="estimate $F$")
right.semilogx(weights, [r.objective - r.estimate for r in path], "--", label="MMD$^2 / 2\\lambda$")
right.axvline(1 / 500, color="0.6", linestyle=":", label="$\\lambda = 1/n$")
right.set(xlabel="$\\lambda$", ylabel="nats", ylim=(0, 1.05))
right.legend(
    loc="upper right", ncols=2, columnspacing=0.8, frameon=True, framealpha=1, edgecolor="none"
)
chapter.figure("theorem2_ratio", figure)

bulk = np.linspace(-1, 2, 50)
miss = np.abs(
    np.log(varest.divergence(big_x, big_y, method="restricted").ratio(bulk)) - (bulk - 0.5)
).mean()
assert miss < 0.2
chapter.record(
    "ratio_estimate", f"ln r is off by {miss:.2f} on average over [−1, 2], at n = 500", miss < 0.2
)

# %% [markdown]
# ## 3.5 How should λ fall with n?
#
# Even at the true ratio, $g$ is a difference of two sample means, so $\lVert g \rVert^2$ is of order $1/n$.
# The paper argues from this that $\lambda$ should be of order $1/n$ too. If $\lambda$ is much smaller, the MMD
# term dominates and the weights chase noise. If it is much larger, the paper expects that term to vanish even
# for a wrong ratio. Whether the estimator is consistent it leaves open. We run the experiment, on $N(1, 1)$
# against $N(0, 1)$, where KL is $\tfrac12$.

# %%
schedules = results("schedules")
summary = schedules.groupby(["columns", "schedule", "n"]).estimate.agg(["mean", "sem"])
figure, axes = panels(2)
for ax, columns, title in zip(
    axes, (1, 5), ("one column", "with four columns of noise"), strict=True
):
    ax.axhline(0.5, color="0.6", linestyle=":", label="true KL")
    for marker, (name, curve) in zip(
        MARKERS, summary.loc[columns].groupby("schedule"), strict=False
    ):
        sizes = curve.index.get_level_values("n")
        ax.errorbar(sizes, curve["mean"], 2 * curve["sem"], marker=marker, label=f"λ = {name}")
    ax.set(
        xscale="log",
        xlabel="rows in each sample",
        ylabel="estimate (nats)",
        title=title,
        ylim=(0, None),
    )
    ax.set_xticks(sizes, map(str, sizes))
    ax.minorticks_off()
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
chapter.figure("theorem2_schedules", figure)

one_column = schedules[schedules["columns"] == 1]
rmse = (
    one_column.groupby(["schedule", "n"])
    .estimate.agg(lambda e: np.sqrt(np.mean((e - 0.5) ** 2)))
    .unstack()
)
noisy = summary.loc[5, "mean"].unstack().iloc[:, -1]
sizes, chosen, slow = rmse.columns, rmse.loc["1/n"], rmse.loc["1/√n"]
expect(chosen.is_monotonic_decreasing and slow.is_monotonic_decreasing)
say(
    f"""With λ = 1/n in one column, the root mean squared error falls from {chosen.iloc[0]:.3f} at n = {sizes[0]} to
    {chosen.iloc[-1]:.3f} at n = {sizes[-1]:,}. That is evidence of consistency, though no proof. With the noise columns,
    at the largest n, the mean estimate is {noisy["1/n"]:.2f} for λ = 1/n and {noisy["1/n²"]:.2f} for λ = 1/n², which
    overfits as the paper says. But λ = 1/√n does not settle on a wrong ratio: its error falls too, from
    {slow.iloc[0]:.3f} to {slow.iloc[-1]:.3f}. At a wrong ratio ‖g‖ stays away from 0, so the MMD term grows for any λ → 0."""
)
chapter.record(
    "schedule_fast",
    f"five columns, true KL 0.5: {noisy['1/n']:.2f} at λ = 1/n, {noisy['1/n²']:.2f} at 1/n²",
    noisy["1/n²"] - 0.5 > 2 * abs(noisy["1/n"] - 0.5),
)
chapter.record(
    "schedule_slow",
    f"at λ = 1/√n the error still falls, from {slow.iloc[0]:.2f} to {slow.iloc[-1]:.2f}",
    slow.iloc[-1] > 0.8 * slow.iloc[0],
)
chapter.record(
    "consistency",
    f"error {chosen.iloc[0]:.3f} at n = {sizes[0]}, {chosen.iloc[-1]:.3f} at n = {sizes[-1]}",
    chosen.iloc[-1] < chosen.iloc[0] / 4,
)

# %% [markdown]
# The paper's argument quotes that $\sqrt n$ times the MMD tends to a normal law. Only the order is right: a norm is
# never negative, and its limit is skewed. We check this with equal weights and $P = Q$.

# %%
scaled = {}
for n in (25, 100):
    pairs = rng.normal(size=(1000, 2, n))
    flat = [
        varest.divergence(a, b, method="restricted", bandwidth=1, regularization=1e4)
        for a, b in pairs
    ]
    scaled[n] = np.sqrt([2e4 * n * (r.objective - r.estimate) for r in flat])
skewness = stats.skew(scaled[100])
assert abs(scaled[100].mean() / scaled[25].mean() - 1) < 0.1
assert skewness > 0.4
summary_text = f"its mean is {scaled[25].mean():.2f} at n = 25 and {scaled[100].mean():.2f} at n = 100, and its skewness {skewness:.1f}"
chapter.record("misprint_mmd_limit", summary_text, skewness > 0.4)
say(f"We find that {summary_text}.")

# %% [markdown]
# ## 3.6 The α-divergences
#
# The paper leaves other divergences as future work. Theorem 3.1 already covers them. For these two normal
# laws $\mathbb{E}_Q\, r^a = e^{a(a-1)/2}$, so
#
# $$ D_a = \frac{e^{a(a-1)/2} - 1}{a(a-1)}, \tag{3.8} $$
#
# which tends to $\tfrac12$ at $a = 0$ and $a = 1$.


# %%
def alpha_truth(a):
    exponent = a * (a - 1) / 2 + 1e-12
    return np.expm1(exponent) / (2 * exponent)


alphas = results("alphas").groupby(["n", "method", "alpha"]).estimate.agg(["mean", "sem"])
figure, axes = panels(2, sharey=True)
for ax, (n, at_size) in zip(axes, alphas.groupby("n"), strict=True):
    orders = np.linspace(-0.5, 2, 100)
    ax.plot(orders, alpha_truth(orders), color="0.6", linewidth=3, label="truth")
    for method, style in (("restricted", "o-"), ("nwj", "s--")):
        curve = at_size.loc[n, method]
        ax.errorbar(curve.index, curve["mean"], 2 * curve["sem"], fmt=style, label=method)
    ax.set(xlabel="order $a$", title=f"n = {n:,}")
axes[0].set_ylabel("divergence")
axes[0].legend()
chapter.figure("theorem2_alpha", figure)

largest = alphas.loc[alphas.index[-1][0], "restricted"]["mean"]
misses = (largest / alpha_truth(largest.index.to_numpy()) - 1).abs()
expect(misses.loc[0:1].max() < 0.05)
say(
    f"""In the larger samples the mean estimate is within {misses.loc[0:1].max():.1%} of the truth for orders from 0 to 1, and
    within {misses.max():.1%} for all. Orders outside that range weigh the tails, where one sample has few points."""
)
chapter.record(
    "alpha_divergences", f"mean within {misses.max():.1%} for orders −0.5 to 2", misses.max() < 0.15
)

# %% [markdown]
# ## 3.7 Where this stops holding
#
# **The estimate has a ceiling.** Entropy is not negative, so the restricted KL estimate is at most $\ln m$.
#
# **The constraint (3.6) can be impossible to meet.** If no reweighting of $y$ comes within $\sqrt\lambda$ of
# $x$, then (3.1) is infinite. The library says so, and names the smallest $\lambda$ that works.
#
# **The ratio can be infinite off $y$.** If $f'(\infty)$ is finite, nothing keeps $h + \nu$ inside the domain of
# $f^\ast$ at other points. For total variation, (3.7) is a set where $h + \nu = \pm\tfrac12$; `ratio` returns 1
# there, and `dual` holds the optimal element.
#
# **The tighter bound orders the objectives, not the estimates.** The simplex is a smaller set to minimise over, so
# the restricted objective is at least NWJ's. The first terms alone can fall either way.

# %%
try:
    fit(penalty="norm", regularization=1e-4)
except ValueError as refusal:
    say(f"`ValueError`: {refusal}.")
else:
    raise AssertionError("the constraint should be infeasible")

infinite = np.isinf(fit(f="reverse_kl", regularization=0.01).ratio(x)).sum()
ours, theirs = fit(), fit(method="nwj")
assert infinite > 0
assert ours.objective > theirs.objective
assert ours.estimate < theirs.estimate
say(
    f"""With reverse KL and λ = 0.01, the ratio is infinite at {infinite} of the {len(x)} points of $x$. With KL, the
    objectives are {ours.objective:.3f} (restricted) and {theirs.objective:.3f} (NWJ), while the estimates are
    {ours.estimate:.3f} and {theirs.estimate:.3f}."""
)
