# %% [markdown]
# # 2. Theorem 1: a tighter bound
#
# ## 2.1 The question
#
# Any test function $h$ gives a lower bound on a divergence that needs only expectations. The usual
# bound, due to Nguyen, Wainwright and Jordan (2010) and called NWJ here, forgets that $P$ has total
# mass 1. How much is gained by remembering it, and when is nothing gained?

# %%
import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import minimize
from scipy.special import roots_legendre

import varest
from experiments.publishing.chapter import Chapter, panels, say, show_source, within
from experiments.table1 import beta_kl

chapter = Chapter("02_theorem_1")

# %% [markdown]
# ## 2.2 The theorem
#
# **Theorem 2.1 (the paper's Theorem 1).** Let $P \ll Q$. For every bounded $h$,
#
# $$ D_f(P \Vert Q) \;\ge\; \mathbb{E}_P h - R(h) \;\ge\; \mathbb{E}_P h - \mathbb{E}_Q f^\ast(h). \tag{2.1} $$
#
# The supremum of either bound over all bounded $h$ is $D_f(P \Vert Q)$. Over any smaller class of
# functions, the suprema keep the order of (2.1).
#
# *Proof.* The true ratio $r = dP/dQ$ is one of the candidates in the definition (1.5) of $R$. Hence
# $R(h) \ge \mathbb{E}_Q[h r] - \mathbb{E}_Q f(r) = \mathbb{E}_P h - D_f$, which is the first inequality.
# The second is (1.6). Taking suprema over a class keeps both.
#
# It remains to show that the weaker bound reaches $D_f$. Write it as $\mathbb{E}_Q[h r - f^\ast(h)]$.
# At each point, $s \mapsto s r - f^\ast(s)$ is concave, is 0 at $s = 0$, and rises to its supremum
# $f(r)$ as $s$ moves from 0 to $f'(r)$, which may be infinite. Let $h_k$ be $f'(r)$ clipped to $[-k, k]$.
# The integrands are then non-negative and increase to $f(r)$ as $k \to \infty$, and monotone convergence
# gives $\mathbb{E}_Q f(r)$. ∎
#
# If $h^\ast = f'(r)$ is itself bounded, it attains both suprema. The library computes both bounds for
# any $f$, from samples or from weighted points:

# %%
show_source(varest.variational_bounds)

# %% [markdown]
# We try it on $P = \mathrm{Beta}(4, 2)$ and $Q = \mathrm{Beta}(2, 2)$. Gauss quadrature stands in for
# the expectations, so there is no sampling noise.

# %%
nodes, weights = roots_legendre(200)
z = (nodes + 1) / 2
p, q = (weights / 2 * stats.beta(a, 2).pdf(z) for a in (4, 2))
generators = [*varest.GENERATORS.values(), varest.alpha(1.5)]


def bounds(h, f="kl"):
    return varest.variational_bounds(h, h, f=f, p=p, q=q)


def truth(f):
    return q @ f.value(p / q)


rng = np.random.default_rng(2)
tests = [np.polynomial.legendre.legval(nodes, rng.normal(0, 0.3, 5)) for _ in range(100)]
ordered, shortfalls = 0, []
for f in generators:
    found = [bounds(h, f) for h in tests]
    ordered += sum(truth(f) + 1e-12 >= b.restricted >= b.unrestricted - 1e-12 for b in found)
    best = bounds(f.slope(p / q), f)
    shortfalls += [abs(truth(f) - best.restricted), abs(truth(f) - best.unrestricted)]

trials = len(generators) * len(tests)
assert ordered == trials
assert abs(truth(generators[0]) - beta_kl(4, 2, 2, 2)) < 1e-8
chapter.record(
    "theorem_1_order", f"ordered for {ordered} of {trials} random test functions", ordered == trials
)
chapter.record("theorem_1_supremum", *within(max(shortfalls), 1e-9))
say(
    f"The order (2.1) holds in all {trials} trials, and both bounds are exact at $h^\\ast$ for every $f$."
)

# %% [markdown]
# ## 2.3 The KL case: Donsker and Varadhan
#
# For KL, Corollary 1.6 turns (2.1) into
#
# $$ \mathrm{KL}(P \Vert Q) \;\ge\; \mathbb{E}_P h - \ln \mathbb{E}_Q e^h \;\ge\; \mathbb{E}_P h - \mathbb{E}_Q [e^h - 1]. \tag{2.2} $$
#
# The first is the bound of Donsker and Varadhan (1983), and the second inequality is just
# $\ln u \le u - 1$. Theorem 2.1 is their bound for every $f$. The paper prints $e^h + 1$ in the last
# term. That is still a lower bound, but it misses by 2 even at the optimum.

# %%
error = max(abs(bounds(h).restricted - (p @ h - np.log(q @ np.exp(h)))) for h in tests)
chapter.record("donsker_varadhan", *within(error, 1e-10))

optimum, kl = np.log(p / q), truth(generators[0])
miss = kl - (p @ optimum - q @ (np.exp(optimum) + 1))
assert abs(miss - 2) < 1e-9
chapter.record(
    "misprint_kl_display", f"as printed, it misses KL by {miss:.3f} at the optimum", miss > 1
)

# %% [markdown]
# The paper's Figure 1 is a sketch of the two bounds over the space of functions. Here it is computed,
# along two lines through $h^\ast$.

# %%
figure, axes = panels(2, sharey=True)
lines = {
    "scale $c$, with $h = c\\,h^*$": (np.linspace(-0.1, 2.4, 101), lambda c: c * optimum),
    "shift $c$, with $h = h^* + c$": (np.linspace(-1, 1, 101), lambda c: optimum + c),
}
gaps = []
for ax, (label, (steps, function)) in zip(axes, lines.items(), strict=True):
    found = [bounds(function(c)) for c in steps]
    gaps += [b.restricted - b.unrestricted for b in found]
    ax.axhline(kl, color="0.6", linestyle=":", label="KL")
    ax.plot(steps, [b.restricted for b in found], label="restricted")
    ax.plot(steps, [b.unrestricted for b in found], "--", label="unrestricted (NWJ)")
    ax.set(xlabel=label, ylim=(-0.15, 0.33))
axes[0].set_ylabel("lower bound (nats)")
axes[0].legend(loc="lower center")
chapter.figure("theorem1_bounds", figure)
chapter.record("figure_1", f"restricted is higher by 0 to {max(gaps):.2f} nats", min(gaps) > -1e-12)

# %% [markdown]
# ## 2.4 The gap, and exactly when it closes
#
# By (1.6), the restricted bound at $h$ is the unrestricted bound at $h + \nu$ with the best constant
# $\nu$. This explains the flat line in the figure, and it tells us everything about the gap.
#
# **Proposition 2.2.** (a) The two bounds agree at $h$ exactly when $\nu = 0$ is optimal in (1.6). If
# $f^\ast$ is differentiable around the values of $h$, this says that
#
# $$ \mathbb{E}_Q\, (f^\ast)'(h) = 1 . \tag{2.3} $$
#
# (b) Over a class of functions that is closed under adding constants, the two suprema are equal.
#
# *Proof.* (a) The gap is the value of the convex function $\nu \mapsto \mathbb{E}_Q f^\ast(h+\nu) - \nu$
# at 0, less its minimum; (2.3) says that its derivative at 0 vanishes. (b) The restricted bound at $h$
# is the unrestricted one at $h + \nu$, which is in the class. ∎
#
# Condition (2.3) says only that the ratio implied by $h$ is normalised. It does not say that the ratio
# is right. So the paper's remark that its bound is *strictly* tighter everywhere but at the optimum is
# too strong: every $h$ has a shifted copy at which the two agree.

# %%
rows, closed = {}, []
for f in generators:
    found = bounds(0.3 * z, f)
    shifted = bounds(0.3 * z + found.shift, f)
    closed.append(
        abs(shifted.restricted - shifted.unrestricted) < 1e-9 < truth(f) - shifted.restricted
    )
    rows[f.name] = {
        "divergence": truth(f),
        "restricted": found.restricted,
        "unrestricted": found.unrestricted,
        "gap": found.restricted - found.unrestricted,
        "best ν": found.shift,
    }
assert all(closed)
chapter.table("theorem1_gap", pd.DataFrame.from_dict(rows, orient="index").rename_axis("f"), ".4f")
chapter.record(
    "strictly_tighter",
    f"the gap closes away from the optimum for {sum(closed)} of {len(closed)} f",
    not any(closed),
)

# %% [markdown]
# ## 2.5 Growing function classes
#
# By part (b), restriction is worth exactly one free constant. It matters for a class that lacks the
# constants, or that charges for them, as the kernel penalty of the next chapter does. Below, $h$ is a
# polynomial in $z - \tfrac12$ with no constant term, so it is pinned to 0 at the centre.


# %%
def best_bound(f, basis):
    """The supremum of the unrestricted bound over the span of the basis."""

    def loss(coefficients):
        h = coefficients @ basis
        return q @ f.conjugate(h) - p @ h, basis @ (q * f.ratio(h) - p)

    return -minimize(loss, np.zeros(len(basis)), jac=True, options={"gtol": 1e-9}).fun


degrees = np.arange(1, 9)
legendre = np.polynomial.legendre.legvander(nodes, 8).T - np.polynomial.legendre.legvander(0, 8).T
figure, axes = panels(3, sharey=True, height=2.3)
for ax, f in zip(axes, [generators[0], generators[3], generators[-1]], strict=True):
    unrestricted = np.array([best_bound(f, legendre[1 : k + 1]) for k in degrees])
    restricted = np.array(
        [best_bound(f, np.vstack([np.ones_like(z), legendre[1 : k + 1]])) for k in degrees]
    )
    assert (unrestricted <= restricted + 1e-9).all()
    assert (restricted <= truth(f) + 1e-9).all()
    for values, style, label in (
        (restricted, "o-", "restricted"),
        (unrestricted, "s--", "unrestricted"),
    ):
        ax.semilogy(
            degrees, np.maximum(1 - values / truth(f), 1e-6), style, label=label, clip_on=False
        )
    ax.set(xlabel="degree", title=f.name, ylim=(1e-6, 1))
axes[0].set_ylabel("share missed (floor $10^{-6}$)")
axes[0].legend(loc="lower left")
chapter.figure("theorem1_classes", figure)

# %% [markdown]
# For $\chi^2$ the optimal $h^\ast = 2(r - 1)$ is a quadratic here, so the restricted bound is exact from
# degree 2 on; for `alpha(1.5)` it is a line. The unrestricted one must imitate the missing constant with ever higher powers.
#
# ## 2.6 Where this stops holding
#
# **With samples in place of distributions.** Replace $P$ and $Q$ by two samples with no point in common.
# A function that is large on one and small on the other drives the restricted bound to infinity,
# whatever the samples came from.

# %%
heights = [1, 10, 100]
memorised = [varest.variational_bounds(np.full(50, c), np.zeros(50)).restricted for c in heights]
assert np.allclose(memorised, heights)
say(
    f"""A function equal to $c$ on one sample and 0 on the other gives a KL "bound" of
    {", ".join(f"{value:.0f}" for value in memorised)} at $c$ = {", ".join(map(str, heights))}."""
)

# %% [markdown]
# So $h$ must be kept smooth, which is the subject of chapter 3.
#
# **Without $P \ll Q$** the bounds still hold for the full definition (1.1), provided that
# $h + \nu \le f'(\infty)$ even where $Q$ has no mass. Nothing in $R$ enforces that, since $Q$ does not look
# there, and without it the "bound" can exceed the divergence. We shall meet
# this again as an infinite estimated ratio.
