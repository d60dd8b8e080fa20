# %% [markdown]
# # 5. The bootstrap as a Gaussian model
#
# ## 5.1 The question
#
# PCA fitted to $N$ points $y_1, \dots, y_N$ in $\mathbb{R}^d$ reconstructs those points better than it will
# reconstruct new ones. The bootstrap measures the honest error: draw a resample, fit PCA to it, score the points
# that were not drawn, and average over hundreds of resamples. That is hundreds of eigendecompositions.
#
# Opper (2005) gets the average from one. His first step, the subject of this chapter, is exact: it rewrites the
# bootstrap as an average over Gaussian integrals. Chapters 5 to 7 follow his slides on that work, called *the
# slides*. As there, no mean is subtracted from the data, until section 7.6.

# %%
import numpy as np
from scipy import stats

from experiments.publishing.chapter import Chapter, panels, say, show_source, within
from varest.pca.bootstrap import refit
from varest.pca.equations import arc

chapter = Chapter("05_gaussian_model")
rng = np.random.default_rng(5)

# %% [markdown]
# ## 5.2 Occupation numbers
#
# A resample is described by how often it contains each point. If we make $\mu N$ draws with replacement, these
# *occupation numbers* $s_i$ are multinomial, and so dependent. The derivation needs them independent, and one small
# change does that.
#
# **Proposition 5.1.** If the number of draws is Poisson with mean $\mu N$, the $s_i$ are independent and
# Poisson with mean $\mu$.
#
# *Proof.* With $S = \sum_i s_i$, the probability of the counts is
# $e^{-\mu N} \frac{(\mu N)^S}{S!} \cdot \frac{S!}{\prod_i s_i!} N^{-S} = \prod_i e^{-\mu} \frac{\mu^{s_i}}{s_i!}$. ∎
#
# We call $\mu$ the *rate*; the ordinary bootstrap has $\mu = 1$. With weights $v_i = s_i/\mu$, of mean 1, the
# resample's covariance is
#
# $$ C = \frac1N \sum_i v_i\, y_i y_i^\top = \sum_k \lambda_k\, u_k u_k^\top . \tag{5.1} $$
#
# On average $N_0 = N e^{-\mu}$ points are not drawn. If PCA drops the directions with $\lambda_k < \lambda$, their
# mean squared residual is the **error**
#
# $$ E(\lambda) = \frac{1}{N_0}\, \mathbb{E} \sum_{i :\, s_i = 0} \ \sum_{k :\, \lambda_k < \lambda} (u_k^\top y_i)^2 . \tag{5.2} $$

# %%
counts = rng.poisson(1.5, (50, 4))
joint = stats.poisson(1.5 * 4).pmf(counts.sum(axis=1)) * stats.multinomial.pmf(
    counts, counts.sum(axis=1), [0.25] * 4
)
chapter.record(
    "occupation_numbers",
    *within(np.abs(joint / stats.poisson(1.5).pmf(counts).prod(axis=1) - 1).max(), 1e-10),
)

# %% [markdown]
# Here is the inner part of (5.2) as the library's simulation computes it, for every number of components at once.

# %%
show_source(refit)

# %% [markdown]
# ## 5.3 A partition function, in two forms
#
# Sorting eigenvalues is hard to average. Gaussian integrals are easier. Let $K$ be the $N \times N$ matrix
# $K_{ij} = y_i^\top y_j / N$, let $\Gamma > 0$, and let $D$ be diagonal with $D_i = v_i / \Gamma$.
#
# **Proposition 5.2.** If $K$ is invertible, then
#
# $$ \begin{aligned} Z &= \int_{\mathbb{R}^N} e^{-\frac12 x^\top (K^{-1} + D) x}\, dx \\ &= \lvert K \rvert^{1/2}\, \Gamma^{d/2}\, (2\pi)^{(N-d)/2} \int_{\mathbb{R}^d} e^{-\frac12 z^\top (C + \Gamma) z}\, dz . \end{aligned} \tag{5.3} $$
#
# *Proof.* The first integral is $(2\pi)^{N/2} \lvert K \rvert^{1/2} \det(I + KD)^{-1/2}$. The second line is
# $(2\pi)^{N/2} \lvert K \rvert^{1/2} \det(I + C/\Gamma)^{-1/2}$. With the points as the rows of $Y$, we have
# $KD = Y \cdot Y^\top D / N$ and $C/\Gamma = Y^\top D \cdot Y / N$, and $\det(I + AB) = \det(I + BA)$. ∎
#
# The first form is a Gaussian process with kernel $K$ and one independent random factor for each point, which suits
# averaging. It never mentions $d$, which may even be infinite. The second form holds the spectrum of $C$. From here
# on we drop the constant, and write
#
# $$ Z = \det(I + C/\Gamma)^{-1/2} = \mathbb{E}_{x \sim N(0, K)}\, e^{-\frac12 x^\top D x}, \tag{5.4} $$
#
# which needs no inverse of $K$. We check (5.3) by summing both integrands on a grid, for two points in three dimensions.


# %%
def gaussian_integral(precision):
    axis = np.linspace(-14, 14, 113)
    points = np.stack(np.meshgrid(*[axis] * len(precision)), axis=-1)
    return np.exp(-np.vecdot(points @ precision, points) / 2).sum() * (axis[1] - axis[0]) ** len(
        precision
    )


pair, v, gamma = np.array([[1.0, 0.5, -0.8], [0.3, -1.2, 0.4]]), np.array([2.0, 0.0]), 0.7
kernel, covariance = pair @ pair.T / 2, pair.T * v @ pair / 2
first_form = gaussian_integral(np.linalg.inv(kernel) + np.diag(v / gamma))
constant = np.sqrt(np.linalg.det(kernel) * gamma**3 / (2 * np.pi))
second_form = constant * gaussian_integral(covariance + gamma * np.eye(3))
chapter.record("partition_function", *within(abs(first_form / second_form - 1), 1e-9))
say(f"The two forms give {first_form:.6f} and {second_form:.6f}.")

# %% [markdown]
# ## 5.4 Two generating identities
#
# Derivatives of $\ln Z$ give the *resolvent* $G(\Gamma) = (C + \Gamma)^{-1}$. To reach the undrawn points, give each
# of them a small weight $v_i = \epsilon$ in place of 0.
#
# **Proposition 5.3.** At $\epsilon = 0$,
#
# $$ -2\, \frac{\partial \ln Z}{\partial \epsilon} = \frac1N \sum_{i :\, s_i = 0} y_i^\top G\, y_i, \qquad -2\, \frac{\partial \ln Z}{\partial \Gamma} = -\frac{d}{\Gamma} + \operatorname{Tr} G . \tag{5.5} $$
#
# *Proof.* By (5.4), $-2 \ln Z = \ln\det(C + \Gamma) - d \ln \Gamma$. A change $\delta A$ in a matrix changes
# $\ln \det A$ by $\operatorname{Tr}(A^{-1} \delta A)$. In $\epsilon$ the change is $\frac1N \sum y_i y_i^\top$ over the
# undrawn points, and in $\Gamma$ it is the identity. ∎
#
# The slides use the weight $\epsilon/\mu$, which puts a factor $1/\mu$ into the first identity. In their text the second
# reads $+d/\Gamma$; finite differences side with the minus sign.

# %%
rows, columns = 30, 12
data, weights = rng.normal(size=(rows, columns)), rng.poisson(1.0, rows).astype(float)
undrawn = data[weights == 0]


def minus_two_log_z(epsilon, gamma):
    weighted = data.T * np.where(weights == 0, epsilon, weights) @ data / rows
    return np.linalg.slogdet(np.eye(columns) + weighted / gamma)[1]


covariance, step = data.T * weights @ data / rows, 1e-5
resolvent = np.linalg.inv(covariance + gamma * np.eye(columns))
in_epsilon = (minus_two_log_z(step, gamma) - minus_two_log_z(-step, gamma)) / (2 * step)
in_gamma = (minus_two_log_z(0, gamma + step) - minus_two_log_z(0, gamma - step)) / (2 * step)
chapter.record(
    "identity_epsilon",
    *within(abs(in_epsilon - np.trace(undrawn @ resolvent @ undrawn.T) / rows), 1e-6),
)
chapter.record(
    "identity_gamma", *within(abs(in_gamma + columns / gamma - np.trace(resolvent)), 1e-6)
)

as_printed = columns / gamma + np.trace(resolvent)
chapter.record(
    "misprint_sign",
    f"the derivative is {in_gamma:.2f}; with +d/Γ it would be {as_printed:.2f}",
    in_gamma < 0 < as_printed,
)
say(
    f"The derivative in Γ is {in_gamma:.4f}, and $-d/\\Gamma + \\operatorname{{Tr}} G$ is {np.trace(resolvent) - columns / gamma:.4f}."
)

# %% [markdown]
# ## 5.5 Analytic continuation
#
# Define the mean of the first identity over resamples, per undrawn point:
#
# $$ Q(\Gamma) = \frac{1}{N_0}\, \mathbb{E} \sum_{i :\, s_i = 0} y_i^\top G(\Gamma)\, y_i = \frac{1}{N_0}\, \mathbb{E} \sum_{i :\, s_i = 0} \sum_k \frac{(u_k^\top y_i)^2}{\Gamma + \lambda_k} . \tag{5.6} $$
#
# The integrals needed $\Gamma > 0$, but (5.6) makes sense for any complex $\Gamma$ off the negative axis. On that axis it
# has a pole at each $-\lambda_k$, and the residues are the very terms of (5.2).
#
# **Proposition 5.4.** If $\lambda$ is not an eigenvalue, then
#
# $$ E(\lambda) = \frac1\pi \int_0^\pi \operatorname{Re}\,[\Gamma\, Q(\Gamma)]\, d\theta \quad \text{on } \Gamma = \lambda e^{i\theta}. \tag{5.7} $$
#
# Equivalently, $E(\lambda)$ is the *null-space error* $E(0^+) = \lim_{\Gamma \to 0} \Gamma Q(\Gamma)$ plus the integral from $0^+$
# to $\lambda$ of the *error density*
#
# $$ \varepsilon(\lambda) = -\frac1\pi \lim_{\eta \to 0^+} \operatorname{Im} Q(-\lambda + i\eta). \tag{5.8} $$
#
# The same two formulas with $\operatorname{Tr} G$ for $Q$ count the eigenvalues below $\lambda$.
#
# *Proof.* The circle $\lvert \Gamma \rvert = \lambda$ encloses just the poles with $\lambda_k < \lambda$, so
# $\frac{1}{2\pi i} \oint Q\, d\Gamma$ is (5.2). On it $d\Gamma = i \Gamma\, d\theta$, and the lower half is the complex conjugate
# of the upper. That is (5.7). For (5.8), $-\frac1\pi \operatorname{Im} \frac{1}{\lambda_k - \lambda + i\eta}$ is a Cauchy density of
# width $\eta$ about $\lambda_k$, which tends to a point mass. ∎
#
# The slides use the density. We integrate on the circle, where $Q$ is smooth except near one end, and crowd the nodes there:

# %%
show_source(arc)

# %%
eigenvalues, axes = np.linalg.eigh(covariance)
residues = np.mean((undrawn @ axes) ** 2, axis=0)


def q_function(gammas):
    return (residues / (gammas[..., None] + eigenvalues)).sum(axis=-1)


thresholds = np.linspace(0.01, 1.2 * eigenvalues.max(), 400)
counted = np.array([residues[eigenvalues < threshold].sum() for threshold in thresholds])
directions, node_weights = arc(0.35, 18)
circles = np.outer(thresholds, directions)
chapter.record(
    "continuation",
    *within(np.abs((circles * q_function(circles)).real @ node_weights - counted).max(), 1e-6),
)

figure, (left, right) = panels(2)
radius = (eigenvalues[7] + eigenvalues[8]) / 2
half_circle = radius * np.exp(1j * np.linspace(0, np.pi, 200))
left.plot(half_circle.real, half_circle.imag, color="0.6")
left.plot((radius * directions).real, (radius * directions).imag, "o", label="nodes")
left.plot(-eigenvalues, 0 * eigenvalues, "x", label="poles $-\\lambda_k$", markersize=5)
left.set(xlabel="Re Γ", ylabel="Im Γ", aspect="equal", ylim=(-0.4, 2.7))
left.legend(loc="upper left")

right.plot(thresholds, counted, color="0.6", linewidth=3, label="count, and (5.7)")
wide, misses = np.linspace(-30, thresholds[-1], 40_001), []
for eta, dashes in ((0.3, ":"), (0.05, "--"), (0.005, "-")):
    integral = np.cumsum(-q_function(-wide + 1j * eta).imag / np.pi) * (wide[1] - wide[0])
    curve = np.interp(thresholds, wide, integral)
    misses.append(np.abs(curve - counted).mean())
    right.plot(thresholds, curve, dashes, label=f"η = {eta}", linewidth=1)
right.set(xlabel="threshold λ", ylabel="error")
right.legend()
assert misses[0] > misses[1] > misses[2]
chapter.figure("continuation", figure)
chapter.record(
    "error_density",
    f"mean miss {misses[0]:.2f} at η = 0.3 and {misses[2]:.2f} at η = 0.005",
    misses[2] < misses[0] / 10,
)

# %% [markdown]
# ## 5.6 Where this stops holding
#
# Everything so far is exact, and so far no cheaper: it needs $\mathbb{E} \ln Z$, the mean of a logarithm over all resamples.
# The next chapter approximates that for $\Gamma > 0$, and then continues the *approximation* to the negative axis. Nothing
# guarantees that step. Two functions can be close on the positive axis and far apart on the negative one, as a single
# pole and a pair of nearby poles show:

# %%
positive = np.linspace(0.5, 10, 100)
difference = np.abs((1 / (positive + 0.9) + 1 / (positive + 1.1)) / 2 * (positive + 1) - 1).max()
assert difference < 0.01
say(
    f"""One eigenvalue at 1, and half of one each at 0.9 and 1.1, give resolvents within {difference:.1%} of each other for
    Γ ≥ 0.5. Yet below the threshold 0.95 the first has nothing and the second has half its mass. So the result must be
    tested against simulation."""
)
