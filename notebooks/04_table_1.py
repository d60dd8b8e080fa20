# %% [markdown]
# # 4. Table 1: five estimators of KL
#
# ## 4.1 The question
#
# Does the tighter bound give a better estimator? The paper's Table 1 compares it with four others on seven
# pairs of Beta distributions, in one dimension and again with nine columns of noise. Each sample has 100
# rows, and each cell is the mean of 250 runs. We recompute the table, set it beside the printed one, and test
# the conclusions drawn from it. "Ours" is the paper's name for the estimator (3.5). We add a sixth column,
# "Auto", for this library's default estimator, which chapter 8 describes.

# %%
from timeit import repeat

import numpy as np
import pandas as pd
from scipy import stats
from scipy.integrate import quad

import varest
from experiments.publishing.chapter import Chapter, expect, panels, say, show_source, within
from experiments.publishing.style import MARKERS, WIDTH, results
from experiments.publishing.table1 import typeset
from experiments.table1 import METHODS, beta_kl, published
from varest.divergences.neighbours import knn_divergence, risk_divergence
from varest.divergences.ulsif import fit_ulsif

chapter = Chapter("04_table_1")
printed = published()

# %% [markdown]
# ## 4.2 The true values
#
# **Proposition 4.1.** With $B$ the Beta function and $\psi$ the digamma function, the KL divergence of
# $\mathrm{Beta}(a, b)$ from $\mathrm{Beta}(c, d)$ is
#
# $$ \ln \frac{B(c, d)}{B(a, b)} + (a - c)\,[\psi(a) - \psi(a+b)] + (b - d)\,[\psi(b) - \psi(a+b)]. \tag{4.1} $$
#
# *Proof.* The log ratio of the densities is $\ln \frac{B(c,d)}{B(a,b)} + (a-c) \ln z + (b-d) \ln(1-z)$.
# Differentiating $B(a, b) = \int z^{a-1} (1-z)^{b-1} dz$ in $a$ gives
# $\mathbb{E}_P \ln z = \partial_a \ln B(a, b) = \psi(a) - \psi(a+b)$, and likewise for $\ln(1 - z)$. ∎
#
# Noise columns that are the same under $P$ and $Q$ cancel from the ratio, so they change nothing.

# %%
show_source(beta_kl)


# %%
def kl_by_quadrature(a, b, c, d):
    p, q = stats.beta(a, b), stats.beta(c, d)
    return quad(lambda z: p.pdf(z) * (p.logpdf(z) - q.logpdf(z)), 0, 1)[0]


shapes = printed[["p_a", "p_b", "q_a", "q_b"]]
truth = shapes.apply(lambda row: beta_kl(*row), axis=1)
error = max(
    abs(beta_kl(*row) - kl_by_quadrature(*row)) for row in shapes.drop_duplicates().to_numpy()
)
assert (truth - printed.kl).abs().max() < 5e-4
chapter.record("beta_kl", *within(error, 1e-7))

# %% [markdown]
# ## 4.3 The other estimators
#
# **NWJ** is (3.5) without the simplex. For it and for Ours, the paper sets $\lambda = 1/n$ and takes $\sigma$ to
# be the pooled sample's variance, which we sum over the columns.
#
# **WKV** (Wang, Kulkarni and Verdú 2009) estimates each density from the distance to a nearest neighbour. A
# ball of radius $\rho$ that holds one of $n$ points suggests a density proportional to $1/(n \rho^d)$.

# %%
show_source(knn_divergence)

# %% [markdown]
# **uLSIF** (Kanamori, Hido and Sugiyama 2009) fits the ratio by least squares, with its width and penalty chosen
# by leave-one-out error. The paper says only that this ratio is plugged into the divergence. As $\hat r$ is not
# normalised, that leaves three ways: the mean over $y$ of $\hat r \ln \hat r - \hat r + 1$, which is the library's; the mean over $y$
# of $\hat r \ln \hat r$; and the mean over $x$ of $\ln \hat r$.

# %%
show_source(fit_ulsif)

# %% [markdown]
# **(f,l)** (García-García, von Luxburg and Santos-Rodríguez 2011) integrates nearest-neighbour error rates over
# class priors. We had neither that paper nor its code, so ours is a *reconstruction*. It rests on this. If $P$ has
# the prior $\pi$, a point at $z$ comes from $Q$ with probability $(1-\pi) / (\pi r + 1 - \pi)$, and in a large sample so
# does its nearest neighbour. Call the mean of that over $P$ by the name $A(\pi)$. Then
#
# $$ \int_0^1 \Big( 1 - \frac{A(\pi)}{1 - \pi} \Big) \frac{d\pi}{\pi} = \mathbb{E}_P \int_0^1 \frac{(r - 1)\, d\pi}{1 + \pi (r - 1)} = \mathbb{E}_P \ln r . \tag{4.2} $$

# %%
show_source(risk_divergence)

# %% [markdown]
# ## 4.4 The table, recomputed
#
# In each run, all the estimators see the same two samples.

# %%
records = results("table1")
runs = records.pivot(index=["row", "run"], columns="method", values="estimate").loc[printed.index]
squared = runs[list(METHODS)].sub(truth, axis=0, level="row") ** 2


def by_row(table, statistic):
    return table.groupby("row", sort=False).agg(statistic)


means, mean_errors = by_row(runs[list(METHODS)], "mean"), by_row(runs[list(METHODS)], "sem")
mse, mse_errors = by_row(squared, "mean"), by_row(squared, "sem")
parts = {"mean": means, "mean_se": mean_errors, "mse": mse, "mse_se": mse_errors}
table = pd.concat(
    [truth.rename("kl"), *(part.add_suffix(f"_{name}") for name, part in parts.items())], axis=1
)
chapter.table("table1", table, ".4f", shown=typeset(table))

# %%
figure, ax = panels(height=4.2)
figure.set_figwidth(WIDTH)
places = np.arange(len(printed))
for offset, marker, (method, name) in zip(
    np.linspace(-0.3, 0.3, 6), MARKERS, METHODS.items(), strict=False
):
    ax.errorbar(
        mse[method], places + offset, xerr=2 * mse_errors[method], fmt=marker, label=name, capsize=0
    )
for place in places[::2]:
    ax.axhspan(place - 0.5, place + 0.5, color="0.95", linewidth=0, zorder=0)
ax.set_yticks(places, printed.index)
ax.set(xscale="log", xlabel="mean squared error (nats²)", ylim=(len(places) - 0.5, -0.5))
ax.legend(loc="upper right")
chapter.figure("table1_mse", figure)

overall = np.exp(np.log(mse).mean())
expect(overall["auto"] <= 0.11)
say(
    "The geometric means of the MSE over the rows are "
    + ", ".join(f"{overall[method]:.3f} for {name}" for method, name in METHODS.items())
    + f". The published values for Ours give {np.exp(np.log(printed.restricted_mse).mean()):.3f}."
)

# %% [markdown]
# ## 4.5 Beside the printed table
#
# Both tables are Monte Carlo means. The paper gives no standard errors, so we assume that its runs scatter as ours
# do. We count a printed mean as *matched* if it is within three standard errors of the difference, plus half a unit
# in its second decimal for rounding.

# %%
paper_methods = [method for method in METHODS if method != "auto"]
printed_means = printed[[f"{method}_mean" for method in paper_methods]].set_axis(
    paper_methods, axis=1
)


def compare(estimates):
    """Differences from the printed means in standard errors, and which are matched."""
    difference = by_row(estimates, "mean") - printed_means[estimates.columns]
    error = by_row(estimates, "std") * np.sqrt(1 / by_row(estimates, "count") + 1 / 250)
    return (difference / error).loc[printed.index], (difference.abs() <= 3 * error + 0.005).loc[
        printed.index
    ]


apart, matched = compare(runs[paper_methods])
beside = printed_means.map("{:g}".format) + apart.map(" ({:+z.1f})".format)
chapter.table("table1_comparison", beside.rename(columns=METHODS))

# %%
figure, ax = panels(height=3.8)
figure.set_figwidth(WIDTH)
ax.axvspan(-3, 3, color="0.92", linewidth=0)
ax.hlines(places[1:] - 0.5, -13, 13, color="0.85", linewidth=0.5)
for offset, marker, method in zip(np.linspace(-0.3, 0.3, 5), "osDPX", paper_methods, strict=True):
    values, heights = apart[method].to_numpy(), places + offset
    inside = np.abs(values) < 12
    (dots,) = ax.plot(values[inside], heights[inside], marker, label=METHODS[method], markersize=4)
    for sign, arrow in ((1, ">"), (-1, "<")):
        beyond = heights[sign * values >= 12]
        ax.plot(
            np.full(len(beyond), 12.5 * sign), beyond, arrow, color=dots.get_color(), markersize=4
        )
ax.set_yticks(places, printed.index)
ax.set(
    xlabel="our mean − printed mean, in standard errors",
    xlim=(-13, 13),
    ylim=(len(places) - 0.5, -0.5),
)
figure.legend(loc="outside upper right", ncols=5)
chapter.figure("table1_agreement", figure)

main = matched[["restricted", "nwj", "knn"]].stack()
misses = [
    f"{METHODS[method]} on {row} ({means.loc[row, method]:.2f} against the printed {printed_means.loc[row, method]})"
    for row, method in main.index[~main]
]
expect(main.sum() >= 39)
say(
    f"Of the {main.size} printed means for Ours, NWJ and WKV, we match **{main.sum()}**. We miss {'; '.join(misses) or 'none'}."
)
chapter.record("table_1_main", f"{main.sum()} of {main.size} means matched", main.sum() >= 39)
chapter.record(
    "setting_knn", f"k = 1 matches {matched.knn.sum()} of 14 means", matched.knn.sum() >= 13
)

# %% [markdown]
# The printed mean squared errors can be compared in the same way.

# %%
main_methods = ["restricted", "nwj", "knn"]
printed_mse = printed[[f"{method}_mse" for method in main_methods]].set_axis(main_methods, axis=1)
allowance = (
    3
    * by_row(squared[main_methods], "std")
    * np.sqrt(1 / by_row(squared[main_methods], "count") + 1 / 250)
)
matched_mse = ((mse[main_methods] - printed_mse).abs() <= allowance + 0.0005).sum().sum()
say(f"We match {matched_mse} of the 42 printed MSEs of those three estimators.")
chapter.record("table_1_mse", f"{matched_mse} of 42 MSEs matched", matched_mse >= 39)

# %% [markdown]
# Could another reading of the paper explain the misses? It does not give the kernel's formula, say how a variance of
# ten columns becomes one number, or say whether the 0.01 in its $N(0, 0.01)$ is a variance. We try the natural
# alternatives, each on every row; choosing row by row would be tuning until we agree.

# %%
others = results("table1_readings").pivot(
    index=["reading", "row", "run"], columns="method", values="estimate"
)
readings = {"σ = summed variance, 0.01 is a standard deviation": runs[["restricted", "nwj"]]}
readings |= {name: others.loc[name] for name in others.index.unique("reading")}
hardest = "B(1,4) vs B(3,1), 10-d"
scores = pd.DataFrame(
    {
        "reading": name,
        "matched": int(compare(estimates)[1].sum().sum()),
        f"Ours on {hardest}": estimates.loc[hardest, "restricted"].mean(),
    }
    for name, estimates in readings.items()
).set_index("reading")
chapter.table("table1_readings", scores, ".2f")

ours, flattened, variance = (
    scores.matched.iloc[0],
    scores.matched["σ = variance of the flattened array"],
    scores.matched["0.01 is a variance"],
)
expect(ours == scores.matched.max())
say(
    f"""No alternative matches more means than ours. The printed value for that row, {printed_means.loc[hardest, "restricted"]}, lies
    between the readings, so we cannot say what the authors ran there. The row is sensitive because the samples hardly
    overlap: a few points of $y$ carry all the weight, and the kernel's width decides how many."""
)
chapter.record(
    "setting_sigma",
    f"matches {ours} of 28 means; the flattened array's variance matches {flattened}",
    ours >= flattened,
)
chapter.record(
    "setting_noise", f"matches {ours} of 28 means; as a variance, {variance}", ours > variance
)
chapter.record("setting_nwj", f"matches {matched.nwj.sum()} of 14 means", matched.nwj.sum() >= 12)

# %% [markdown]
# The last two columns are another matter.

# %%
over_x = runs.ulsif_over_x.replace(-np.inf, np.nan)
matched_over_x = compare(over_x.to_frame("ulsif"))[1].ulsif.sum()
matched_plain = compare(runs.ulsif_plain.to_frame("ulsif"))[1].ulsif.sum()
one, ten = printed.dim == 1, printed.dim == 10
moderate = one & (truth < 1.1)
our_bias, printed_bias = (
    (column - truth)[moderate].mean() for column in (means.risk, printed_means.risk)
)
say(
    f"""**uLSIF.** The three ways match {matched.ulsif.sum()}, {matched_plain} and {matched_over_x} of the 14 printed
    means. Its leave-one-out score is noisy at this size and sometimes picks a very
    narrow kernel, so its results depend on details that the paper does not give."""
)
say(
    f"""**(f,l).** Our reconstruction matches {matched.risk.sum()} of the 14. On the one-dimensional rows with KL up to 1, its mean
    error is {our_bias:+.2f}, where the printed column's is {printed_bias:+.2f}. It is a sound estimator, but it is not theirs,
    and what we find about (f,l) below is about ours."""
)
chapter.record(
    "table_1_ulsif", f"{matched.ulsif.sum()} of 14 means matched", matched.ulsif.sum() >= 13
)
chapter.record(
    "table_1_risk", f"{matched.risk.sum()} of 14 means matched", matched.risk.sum() >= 13
)
chapter.record(
    "setting_ulsif",
    f"the three match {matched.ulsif.sum()}, {matched_plain} and {matched_over_x} of 14 means",
    max(matched.ulsif.sum(), matched_plain, matched_over_x) < 13,
)

# %% [markdown]
# ## 4.6 The paper's conclusions
#
# Because the estimators share their samples, we can compare them run by run. Each entry below is the mean difference
# in squared error, divided by its standard error. We call a difference *clear* beyond 3.

# %%
pairs = [("restricted", rival) for rival in ("nwj", "knn", "ulsif", "risk")] + [
    ("risk", "knn"),
    ("auto", "restricted"),
]
differences = pd.DataFrame(
    {f"{METHODS[a]} − {METHODS[b]}": squared[a] - squared[b] for a, b in pairs}
)
paired = by_row(differences, "mean") / by_row(differences, "sem")
chapter.table("table1_paired", paired, ".1f")

# %%
low, high = truth < 0.5, truth > 1.5
versus_nwj, bias = paired["Ours − NWJ"], means.sub(truth, axis=0)
winners = mse[paper_methods].idxmin(axis=1)
gain = mse.nwj - mse.restricted
objectives = records.pivot(index=["row", "run"], columns="method", values="objective")
assert (objectives.restricted >= objectives.nwj - 1e-8).all()
chain = ((runs.nwj <= runs.restricted) & runs.restricted.le(truth, level="row")).mean()
chain_of_means = (means.nwj <= means.restricted) & (means.restricted <= truth)
neighbour_bias, variational_bias = (
    bias[high][m].abs().mean().mean() for m in (["knn", "risk"], ["restricted", "nwj"])
)
rise = (means[ten] - means[one].to_numpy()).abs().mean()

findings = {
    "beats_nwj": (
        "Ours mostly has a lower MSE than NWJ",
        f"clearly lower on {(versus_nwj < -3).sum()} rows of 14, clearly higher on {(versus_nwj > 3).sum()}",
        (versus_nwj < -3).sum() > 7,
    ),
    "smaller_bias": (
        "Ours is less biased than NWJ",
        f"on {(bias.restricted.abs() < bias.nwj.abs()).sum()} rows of 14",
        (bias.restricted.abs() < bias.nwj.abs()).sum() >= 13,
    ),
    "gain_grows": (
        "The gain is largest for large divergences",
        f"mean gain in MSE {gain[high].mean():.3f} above KL 1.5, {gain[low].mean():.4f} below 0.5",
        gain[high].mean() > 10 * abs(gain[low].mean()),
    ),
    "chain": (
        "Roughly, NWJ ≤ Ours ≤ KL",
        f"true of the means on {chain_of_means.sum()} rows of 14, and of {chain:.0%} of single runs",
        chain_of_means.sum() >= 13,
    ),
    "neighbours_less_biased": (
        "For large divergences the neighbour methods are less biased",
        f"mean absolute bias above KL 1.5: {neighbour_bias:.2f}, against {variational_bias:.2f}",
        neighbour_bias < 0.8 * variational_bias,
    ),
    "ulsif_worse": (
        "uLSIF does less well than the others",
        f"geometric mean MSE {overall.ulsif:.2f}; the next highest is {overall[paper_methods].drop('ulsif').max():.2f}",
        overall[paper_methods].idxmax() == "ulsif",
    ),
    "knn_overshoots": (
        "WKV overestimates in 10 dimensions",
        f"its mean is above KL on {(bias.knn[ten] > 0).sum()} rows of 7",
        (bias.knn[ten] > 0).all(),
    ),
    "knn_mse": (
        "There its MSE is typically far worse than the variational estimators'",
        f"over twice Ours on {(mse.knn > 2 * mse.restricted)[ten].sum()} rows of 7, and {mse.knn[hardest] / mse.restricted[hardest]:.0f} times on {hardest}",
        (mse.knn > 2 * mse.restricted)[ten].sum() > 3,
    ),
    "all_underestimate": (
        "All five underestimate B(1,1) vs B(10,10) in one dimension",
        f"the highest mean is {means[paper_methods].iloc[-2].max():.2f}, for a true {truth.iloc[-2]:.2f}",
        (bias[paper_methods].iloc[-2] < 0).all(),
    ),
    "risk_ignores_dimension": (
        "(f,l) does not share that dependence on dimension",
        f"the noise columns move its mean by {rise.risk:.2f} on average, and WKV's by {rise.knn:.2f}",
        rise.risk < rise.knn / 3,
    ),
    "advice_low": (
        "Advice: use Ours for a low divergence",
        f"below KL 0.5 it has the lower MSE in {(paired[low].iloc[:, 1:4] < 0).sum().sum()}, and clearly so in {(paired[low].iloc[:, 1:4] < -3).sum().sum()}, of 12 comparisons with WKV, uLSIF and (f,l)",
        (paired[low].iloc[:, 1:4] < 0).all().all(),
    ),
    "advice_high": (
        "Advice: use (f,l) for a high divergence",
        f"above KL 1.5 it has the lowest MSE of the five on {(winners[high] == 'risk').sum()} rows of 6",
        (winners[high] == "risk").sum() > 3,
    ),
}

equal = results("table1_equal")
alarms = (equal.estimate > 0.2).groupby(equal.method).mean()
findings["advice_false_positives"] = (
    "Advice: variational estimators give fewer false positives",
    f"when P = Q the estimate exceeds 0.2 in {alarms.restricted:.0%} of runs for Ours, {alarms.knn:.0%} for WKV and {alarms.risk:.0%} for (f,l)",
    alarms.restricted < min(alarms.knn, alarms.risk),
)

for name, (statement, measured, holds) in findings.items():
    chapter.record(name, measured, holds)
    say(f"**{statement}.** {'Yes' if holds else 'Not here'}: {measured}.")

# %% [markdown]
# Two smaller claims remain. The paper's $\sigma$ makes the estimate independent of a common rescaling of the data, and
# WKV is much faster than solving the convex programme with CVXOPT. Times vary, so we record only a generous bound.

# %%
x, y = np.random.default_rng(4).beta([[[2]], [[4]]], [[[2]], [[4]]], (2, 300, 2))


def estimate(scale=1.0, **options):
    return varest.divergence(x * scale, y * scale, **{"method": "restricted"} | options).estimate


chapter.record("rescaling", *within(abs(estimate(1000.0) - estimate()), 1e-8))
knn_time, cvxopt_time = (
    min(repeat(lambda o=o: estimate(**o), number=1, repeat=7))
    for o in ({"method": "knn"}, {"solver": "cvxopt"})
)
faster = 3 * knn_time < cvxopt_time
chapter.record(
    "knn_fast", f"{'over' if faster else 'under'} 3 times faster than CVXOPT at n = 300", faster
)

# %% [markdown]
# ## 4.7 Where this stops holding
#
# **Large divergences.** On the last rows the variational estimators fall far short, and Ours long before its ceiling of
# $\ln m$. KL is large there because $P$ has mass where $Q$ has almost none. No point of $y$ lands there, so no weight can
# stand for it.
#
# **Other units.** The ten-dimensional rows are kind to a kernel: the noise columns are so small that it hardly sees them.
# Rescale one column and the answer changes, although the divergence does not.

# %%
lopsided = [1, 1000]
default, default_rescaled = estimate(method="auto"), estimate(lopsided, method="auto")
assert abs(estimate(lopsided) - estimate()) > 0.05
assert abs(default - default_rescaled) < 1e-4
say(
    f"""For two columns of Beta(2, 2) against Beta(4, 4), KL is {2 * beta_kl(2, 2, 4, 4):.3f}. Multiplying one column by 1,000 moves Ours
    from {estimate():.3f} to {estimate(lopsided):.3f}. The default estimator gives {default:.3f} both times."""
)
