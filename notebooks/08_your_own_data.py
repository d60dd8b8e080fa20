# %% [markdown]
# # 8. Your own data
#
# ## 8.1 The question
#
# You have two tables. Are they different, by how much, and where? Can one be reweighted to stand in for the other? How many principal components
# should you keep? The estimator of chapter 3 needs a bandwidth and a penalty, and its answer depends on the units of the columns. This chapter
# uses the library's defaults, which need no tuning, on real data, and ends with the cases in which not to trust them.

# %%
import numpy as np
import pandas as pd

import varest
from experiments import datasets
from experiments.publishing.chapter import Chapter, panels, say, show_source
from varest.divergences.auto.bound import Evaluation, contributions

chapter = Chapter("08_your_own_data")

# %% [markdown]
# ## 8.2 What the default does
#
# It learns the log ratio $\ln r$ by penalised logistic regression, which is the variational bound of chapter 2 for the Jensen–Shannon divergence. The log
# ratio is a sum of small terms, such as a shift, a change of spread, or a smooth function of one or two columns. Others use structure that the pooled rows show without their labels:
# clusters, and what is left of a column once the others have predicted it. Each term's penalty is set by its Bayesian
# evidence, and most terms are left out. The fitted ratio then goes into the bound for whichever $f$ you asked for:

# %%
show_source(contributions)

# %% [markdown]
# On the rows that it was fitted to, that bound is too high. On held-out rows it is usually too low, being a lower bound at an imperfect $h$. (Past the cap it leans on the fitted ratio, and is no longer strictly a bound.)
#
# **Proposition 8.1.** Suppose that $p$ features have independent scores $z_j \sim N(\theta_j, 1)$, that the divergence is $\frac12 \lVert \theta \rVert^2$ in units of
# $1/n + 1/m$, and that the fit is $\hat\theta = s z$, with the shrinkage $s$ that maximises the evidence. Then the mean of the fitted and the held-out bound is
#
# $$ \tfrac12 \max\big( \lVert z \rVert^2 - p,\ 0 \big). \tag{8.1} $$
#
# Without the clipping at 0 this is unbiased. The clipping biases it upward when $\lVert \theta \rVert^2$ is of order $\sqrt p$ or less. These assumptions are the large-sample form of the problem when $P$ is near $Q$.
#
# *Proof.* The fitted bound is $\hat\theta^\top z - \frac12 \lVert \hat\theta \rVert^2 = (s - \frac12 s^2) \lVert z \rVert^2$. Holding each row out removes the covariance of $\hat\theta$ with $z$,
# which is $sp$ if we treat $s$ as fixed. Under the prior $\theta_j \sim N(0, \tau)$ the scores have the variance $1 + \tau$ and $s = \tau/(1+\tau)$, so the evidence peaks at $1 - s = p / \lVert z \rVert^2$, or at $s = 0$ if
# that is above 1. In the first case $sp = s(1-s)\lVert z \rVert^2$, and the mean of the two bounds is $\frac12 s \lVert z \rVert^2$, which is (8.1). ∎
#
# The library leans a little above that midpoint, and against the upward bias it multiplies by the posterior chance that $P \ne Q$:

# %%
show_source(Evaluation.estimate)

# Each score is a sum over 200 rows, so that rows can really be held out.
theta, size = np.full(30, 0.8), 200
terms = theta / size + np.random.default_rng(8).normal(size=(1000, size, 30)) / np.sqrt(size)
scores = terms.sum(axis=1, keepdims=True)
shrinkage = np.maximum(1 - 30 / np.square(scores).sum(axis=2, keepdims=True), 0)
fitted, held_out = (
    (fit * terms - fit**2 / (2 * size)).sum(axis=(1, 2)).mean()
    for fit in (shrinkage * scores, shrinkage * (scores - terms))
)
assert abs((fitted + held_out) / (theta @ theta) - 1) < 0.05
say(
    f"In a simulation of this model with a true value of {theta @ theta / 2:.1f}, the two bounds average {fitted:.1f} and {held_out:.1f}."
)

# %% [markdown]
# A classifier learns nothing where only one sample has rows. So if both samples give evidence of being normal, the estimate of KL also moves towards the closed form for two normal laws.
# And if the columns of $y$ give evidence of being independent, shuffling each on its own makes further draws from $Q$, which steady the bound's mean over $Q$.
#
# ## 8.3 Are these samples different, and by how much?
#
# The Palmer penguins have four measurements in different units, two text columns and some missing values. We pass the data frames as they are, and compare females with males.

# %%
penguins = datasets.penguins()
females, males = (
    penguins[penguins.sex == sex].drop(columns=["sex", "year"]) for sex in ("female", "male")
)

test = varest.two_sample_test(females, males, nan_policy="omit")
overlap = varest.divergence(females, males, f="total_variation", nan_policy="omit")
print(test, overlap, sep="\n")

# %%
assert test.pvalue == 0.001
assert 0.7 < overlap.estimate < 0.95
say(
    f"""They differ: none of the {test.permutations} relabellings looks as different as the real one. Total variation says by how much, on a scale from 0 to 1. At
    {overlap.estimate:.2f}, it means that the best rule tells the sex of a penguin from these columns in about {(1 + overlap.estimate) / 2:.0%} of cases."""
)

# %% [markdown]
# ## 8.4 Where?
#
# Dropping columns can only lower a divergence, so the divergence of each column alone shows where the difference sits.

# %%
parts = {
    name: varest.divergence(females[[name]], males[[name]], f="total_variation") for name in females
} | {"all columns": overlap}
parts = dict(sorted(parts.items(), key=lambda item: item[1].estimate))
values = np.array([fit.estimate for fit in parts.values()])
ends = np.array([fit.interval for fit in parts.values()])

figure, (left, right) = panels(2)
left.errorbar(values, list(parts), xerr=np.abs(ends.T - values), fmt="o")
left.set(xlabel="total variation", xlim=(-0.03, 1))
overlap.plot("body_mass_g", ax=right)
right.set_title("x: females, y: males")
chapter.figure("penguins", figure)

assert set(list(parts)[:2]) == {"species", "island"}
assert values[-2] < values[-1] - 0.2
size = varest.mutual_information(
    penguins.species, penguins[["bill_length_mm", "bill_depth_mm"]], nan_policy="omit"
)
entropy = -sum(share * np.log(share) for share in penguins.species.value_counts(normalize=True))
assert 0.7 * entropy < size.estimate < 1.05 * entropy
say(
    f"""Species and island say nothing about sex, and the best single column reaches only {values[-2]:.2f}. The columns tell far more together, because a mass that is
    heavy for one species is light for another. Mutual information asks a related question of paired columns: the two bill measurements carry {size.estimate:.2f} nats about the
    species, of the {entropy:.2f} that there are to know."""
)

# %% [markdown]
# The reweighted males in the right panel do not quite match the females. The two samples overlap so little that a few males carry most of the weight.
#
# ## 8.5 Reweighting one sample to match the other
#
# In the RAND Health Insurance Experiment, people in fair or poor health visit doctors more often than the others. How much of that goes with their chronic diseases,
# their physical limitations and their insurance plans? We reweight the others to match them in those columns, and leave the visits out of the fit.

# %%
people = datasets.health_insurance()
unwell = (people.hlthf + people.hlthp) > 0
background = {
    "disea": "chronic disease score",
    "physlm": "physical limitation",
    "lncoins": "log coinsurance",
    "idp": "individual deductible",
}
table = people.rename(columns=background | {"mdvis": "visits"})
x, y = table[unwell], table[~unwell]

fit = varest.divergence(x[list(background.values())], y[list(background.values())])
columns = [*background.values(), "visits"]
balance = pd.DataFrame(
    {"x": x[columns].mean(), "y": y[columns].mean(), "y, reweighted": fit.weights @ y[columns]}
)
effective = 1 / np.sum(fit.weights**2)

# %%
figure, (left, right) = panels(2)
fit.plot("chronic disease score", ax=left)
left.set_title("")
for label, marker, colour in (("y", "s", "C1"), ("y, reweighted", "o", "black")):
    right.plot(
        (balance.x - balance[label]) / table[columns].std(),
        columns,
        marker,
        color=colour,
        label=label,
    )
right.axvline(0, color="0.7", zorder=0)
right.set(xlabel="x − y, in standard deviations", ylim=(len(columns) - 0.5, -0.5))
right.legend(loc="lower right", frameon=True)
chapter.figure("reweighting", figure)

left_over = (
    ((balance.x - balance["y, reweighted"]) / table[columns].std()).drop("visits").abs().max()
)
assert left_over < 0.1  # the usual standard for balance
visits = balance.loc["visits"]
say(
    f"""After reweighting, the means of the background columns agree to {left_over:.2f} standard deviations. The {len(y):,} rows of y then count as about {effective:,.0f}.
    Mean visits are {visits["x"]:.2f} in x and {visits["y"]:.2f} in y, and {visits["y, reweighted"]:.2f} in the reweighted y. So those columns account for
    {(visits["y, reweighted"] - visits["y"]) / (visits["x"] - visits["y"]):.0%} of the difference. This describes the data; it is not a causal claim."""
)

# %% [markdown]
# ## 8.6 How many principal components?
#
# There are two honest answers, and both use held-out rows. `components_for` gives the fewest components that explain a share of *fresh* variance. `n_signal` counts those that stand
# out from noise of equal variance in every direction. PCA depends on units, so we standardise first.

# %%
cancer = datasets.standardised("breast_cancer")[:60]
pca = varest.pca_error(cancer)
print(pca.components_for(0.95), pca.n_signal)

# %%
figure, (left, right) = panels(2)
pca.plot(ax=left)
ranks = np.arange(1, len(pca.error))
right.semilogy(ranks, -np.diff(pca.error), ".-", label="held-out rows")
right.semilogy(ranks, -np.diff(pca.train_error), ".--", label="training rows")
right.set(xlabel="component", ylabel="variance along it")
right.legend()
chapter.figure("components", figure)

hopeful = int(np.argmax(pca.train_error <= 0.05 * pca.train_error[0]))
assert hopeful < pca.components_for(0.95)
say(
    f"""On the first {len(cancer)} rows of this table, the training error promises 95% of the variance from {hopeful} components. Fresh rows need {pca.components_for(0.95)}.
    `n_signal` is {pca.n_signal}: the variances here fall steadily and never level off into noise, so a share is the better guide."""
)

# %% [markdown]
# ## 8.7 When not to trust an estimate
#
# **Large divergences.** KL is large when $P$ has mass where $Q$ has almost none, and there the sample $y$ is silent. Beyond about $\ln m$ nats, an estimate is an extrapolation of
# the fitted terms, or of a normal law. The normal law helps in the right panel below, whose samples are large enough to show that they are normal; other tails would give other values. When the samples stop overlapping the interval ends at ∞, and the estimate only says "at least large". A bounded divergence, such as total variation, stays meaningful.
#
# **Few rows.** With tens of rows the interval is wide, and a difference hidden among many columns is missed. An estimate near 0 then means "none found", not "none".

# %%
rng, shifts = np.random.default_rng(8), np.linspace(0.5, 6, 12)
figure, axes = panels(2, sharey=True)
for ax, rows in zip(axes, (50, 1000), strict=True):
    ax.plot(shifts**2 / 2, shifts**2 / 2, color="0.6", label="truth")
    ax.axhline(np.log(rows), color="0.6", linestyle=":", label="ln m")
    for shift in shifts:
        found = varest.divergence(
            rng.normal(size=(rows, 2)) + np.array([shift, 0]), rng.normal(size=(rows, 2))
        )
        low, high = found.interval
        ax.plot(
            [shift**2 / 2] * 2,
            [low, min(high, 40)],
            color="C0",
            marker="^" if np.isinf(high) else "",
            markevery=[1],
            linewidth=1,
        )
        ax.plot(shift**2 / 2, found.estimate, "o", color="C0")
    assert np.isinf(high)
    ax.set(
        xscale="log", yscale="log", xlabel="true KL (nats)", title=f"{rows:,} rows", ylim=(0.02, 50)
    )
axes[0].set_ylabel("estimate (nats)")
axes[0].legend(loc="lower right")
chapter.figure("limits", figure)

# %% [markdown]
# **Dependent rows.** The interval and the test assume independent rows. Neighbouring rows of a time series, or repeated measurements of one person, hold less information than their
# number suggests. The RAND table above has several years for each person, so its intervals would be too narrow. Here are two stretches of *one* slowly drifting process:


# %%
def drifting(rows, memory):
    noise = rng.normal(size=rows)
    for t in range(1, rows):
        noise[t] = memory * noise[t - 1] + np.sqrt(1 - memory**2) * noise[t]
    return noise


alarms = {
    memory: np.mean(
        [
            varest.two_sample_test(
                drifting(200, memory), drifting(200, memory), permutations=99
            ).pvalue
            <= 0.05
            for _ in range(200)
        ]
    )
    for memory in (0.0, 0.95)
}
assert alarms[0.0] < 0.1 < 0.5 < alarms[0.95]
say(
    f"""The test at the 5% level raises a false alarm in {alarms[0.0]:.0%} of 200 trials with independent rows, and in {alarms[0.95]:.0%} when each row has a correlation of 0.95 with
    the last. Thin such data, or average it by person, first."""
)
