# %% [markdown]
# # 1. Dual identities
#
# ## 1.1 The question
#
# An $f$-divergence measures how far a distribution $P$ is from a distribution $Q$ through their
# density ratio $r = dP/dQ$:
#
# $$ D_f(P \Vert Q) = \mathbb{E}_Q\, f(r) + f'(\infty)\, P(Q \text{ has no density here}). \tag{1.1} $$
#
# The *generator* $f$ is convex and lower semicontinuous, with $f(1) = 0$. It is finite for $t > 0$
# and $+\infty$ for $t < 0$, and $f'(\infty)$ is the limit of $f(t)/t$. The second term vanishes when $P \ll Q$, which we assume unless we say otherwise.
#
# Samples give us expectations, but not $r$. Can the divergence be written with expectations alone?
# It can, because a convex function is the upper envelope of straight lines, and a straight line
# turns $\mathbb{E}_Q[h\, r]$ into $\mathbb{E}_P\, h$. This chapter builds that tool. It follows
# section 1.1 of Ruderman, Reid, García-García and Petterson (2012), called *the paper* in
# chapters 1 to 4.

# %%
import numpy as np
import pandas as pd

import varest
from experiments.publishing.chapter import Chapter, panels, show_source, within
from varest.divergences.bounds import best_shift

chapter = Chapter("01_dual_identities")

# %% [markdown]
# ## 1.2 Conjugate and biconjugate
#
# **Definition 1.1.** The *conjugate* of $f$ is
#
# $$ f^\ast(s) = \sup_t \,\lbrace s t - f(t) \rbrace . \tag{1.2} $$
#
# So $t \mapsto s t - f^\ast(s)$ is the highest line of slope $s$ that stays below $f$. From the
# definition we read off the *Fenchel–Young inequality*,
#
# $$ f(t) + f^\ast(s) \ge s t, \quad \text{with equality exactly when } s \in \partial f(t), \tag{1.3} $$
#
# where $\partial f(t)$ is the set of slopes of the lines that touch $f$ from below at $t$.
#
# **Theorem 1.2 (biconjugation).** If $f$ is convex, lower semicontinuous and finite on an
# interval, then $f^{\ast\ast} = f$.
#
# *Proof.* By (1.3), $f^{\ast\ast}(t) = \sup_s \lbrace st - f^\ast(s) \rbrace \le f(t)$. Inside the
# interval where $f$ is finite, convexity gives a touching line at every $t$, and its slope makes
# (1.3) an equality. Let $e$ be an end of the interval. The touching line at an inner point $t$ has,
# at $e$, the height $f(t) + s(e - t)$. Slopes only increase from left to right, so as $t \to e$ the term
# $s(e-t)$ is at least $s_0 (e-t)$ for some fixed $s_0$, which tends to 0; and $\liminf f(t) \ge f(e)$ by
# lower semicontinuity. So the lines reach $f(e)$. Beyond $e$, turn any of these lines about its point
# above $e$, raising the outer side: it stays below $f$, and its height at any outer point grows
# without bound. ∎
#
# To check a conjugate we need nothing cleverer than a fine grid.


# %%
def brute_conjugate(values, grid, slopes):
    """sup of s·t − f(t) over the grid, for each slope s."""
    return np.array([np.max(s * grid - values) for s in slopes])


ratios = np.unique(np.r_[0, 1, np.geomspace(1e-12, 1e5, 60_000)])
generators = [*varest.GENERATORS.values(), varest.alpha(1.5)]
points = np.linspace(0.2, 4, 20)

errors = []
for f in generators:
    slopes = np.unique(f.slope(np.geomspace(0.1, 5, 4000)))
    errors.append(
        np.abs(brute_conjugate(f.conjugate(slopes), slopes, points) - f.value(points)).max()
    )
chapter.record("bidual", *within(max(errors), 1e-5))

# %% [markdown]
# ## 1.3 The paper's two examples
#
# **The absolute value.** For $f(t) = \lvert t - 1 \rvert$ on the whole line, put $u = t - 1$. Then
# $st - f(t) = s + (su - \lvert u \rvert)$. The bracket is at most 0 if $\lvert s \rvert \le 1$ and is
# unbounded otherwise, so $f^\ast(s) = s$ on $[-1, 1]$ and $+\infty$ elsewhere.
#
# **The logarithm.** For $f(t) = -\ln t$ on $t > 0$, the function $st + \ln t$ is unbounded if
# $s \ge 0$. Otherwise it peaks at $t = -1/s$, so $f^\ast(s) = -1 - \ln(-s)$. The paper prints
# $\ln s$ here, which does not exist for $s < 0$.

# %%
line, slopes = np.linspace(-50, 50, 1001), np.linspace(-1, 1, 21)
error = np.abs(brute_conjugate(np.abs(line - 1), line, slopes) - slopes).max()
assert brute_conjugate(np.abs(line - 1), line, [1.5]) > 20  # it grows with the grid
chapter.record("dual_absolute", *within(error, 1e-9))

slopes = np.linspace(-5, -0.1, 21)
error = np.abs(brute_conjugate(-np.log(ratios[1:]), ratios[1:], slopes) + 1 + np.log(-slopes)).max()
chapter.record("dual_logarithm", *within(error, 1e-6))
chapter.record("misprint_logarithm", "−1 − ln(−s) matches brute force to 1e-06", error < 1e-6)

# %% [markdown]
# ## 1.4 Our generators
#
# Adding $c(t-1)$ to $f$ does not change (1.1), because $\mathbb{E}_Q[r - 1] = 0$. We use that freedom
# to make $0 \in \partial f(1)$. Then $f \ge 0$ and $f^\ast(0) = 0$. Where $f$ is smooth, its conjugate
# comes from solving $f'(t) = s$, or from $t = 0$ if $s$ is below every slope.
#
# | name | $f(t)$ | $f^\ast(s)$ | finite for |
# |---|---|---|---|
# | `kl` | $t \ln t - t + 1$ | $e^s - 1$ | all $s$ |
# | `reverse_kl` | $t - 1 - \ln t$ | $-\ln(1 - s)$ | $s < 1$ |
# | `squared_hellinger` | $(\sqrt t - 1)^2$ | $s/(1 - s)$ | $s < 1$ |
# | `chi2` | $(t - 1)^2$ | $s + s^2/4$, or $-1$ if $s < -2$ | all $s$ |
# | `total_variation` | $\tfrac12 \lvert t - 1 \rvert$ | $\max(s, -\tfrac12)$ | $s \le \tfrac12$ |
# | `jensen_shannon` | $\tfrac12 [t \ln t - (t+1) \ln \tfrac{t+1}{2}]$ | $-\tfrac12 \ln(2 - e^{2s})$ | $s < \tfrac12 \ln 2$ |
# | `alpha(a)` | $\frac{t^a - 1 - a(t-1)}{a(a-1)}$ | $\frac1a [\max(0, 1 + (a-1)s)^{a/(a-1)} - 1]$ | all $s$ if $a > 1$, else $s < \frac{1}{1-a}$ (or equal, if $a < 0$) |
#
# The paper's "variational divergence" is twice `total_variation`. For Hellinger it prints
# $\sqrt{t^2 - 1}$, which is concave above 1 and undefined below. The domain of $f^\ast$ ends at
# $f'(\infty)$. The library keeps each generator as one small object:

# %%
show_source(varest.Generator)

bend = np.diff(np.sqrt(np.array([2, 3, 4]) ** 2 - 1), 2)[0]
chapter.record("misprint_hellinger", f"its second difference at t = 3 is {bend:.3f}", bend < 0)

# %%
figure, (left, right) = panels(2, height=2.7)
t, s = np.linspace(1e-3, 3.5, 400), np.linspace(-2.5, 1.5, 801)
for f, dashes in zip(generators, ["-", "--", "-.", ":", "-", "--", "-."], strict=True):
    (curve,) = left.plot(t, f.value(t), dashes, label=f.name)
    right.plot(s, f.conjugate(s), dashes)
    if f.kinks:
        right.plot(f.slope_at_infinity, f.slope_at_infinity, "o", color=curve.get_color())
left.set(xlabel="ratio $t$", ylabel="$f(t)$", ylim=(-0.05, 2))
right.set(xlabel="slope $s$", ylabel="$f^*(s)$", ylim=(-1.4, 2.5))
figure.legend(loc="outside right center")
chapter.figure("conjugates", figure)

# %% [markdown]
# ## 1.5 Restricting a supremum
#
# **Proposition 1.3 (the paper's equation 1).** If $S$ is any set of slopes, then
#
# $$ f(t) \ge \sup_{s \in S} \,\lbrace s t - f^\ast(s) \rbrace , \tag{1.4} $$
#
# with equality if $S$ meets $\partial f(t)$.
#
# *Proof.* By (1.3) every term on the right is at most $f(t)$, and a slope in $\partial f(t)$ attains it. ∎

# %%
kl, allowed = varest.GENERATORS["kl"], np.linspace(-0.5, 0.5, 2001)
shortfall = kl.value(points) - brute_conjugate(kl.conjugate(allowed), allowed, points)
reachable = np.abs(np.log(points)) <= 0.5
holds = shortfall.min() > -1e-12 and shortfall[reachable].max() < 1e-6 < shortfall[~reachable].min()
assert holds
chapter.record(
    "equation_1", f"KL with slopes in [−½, ½]: lower by 0 to {shortfall.max():.2f}", holds
)

# %% [markdown]
# The paper's idea is to use this once more, in the *other* supremum. Take the conjugate of the
# functional $r \mapsto \mathbb{E}_Q f(r)$ at a bounded function $h$. Over all $r \ge 0$ the supremum
# can be taken point by point, and is $\mathbb{E}_Q f^\ast(h)$. But a density ratio also has mean 1.
#
# **Definition 1.4.** The *restricted conjugate* is
#
# $$ R(h) = \sup \,\lbrace \mathbb{E}_Q[h r] - \mathbb{E}_Q f(r) : r \ge 0,\ \mathbb{E}_Q r = 1 \rbrace . \tag{1.5} $$
#
# That is an optimisation over functions, but one number solves it.
#
# **Theorem 1.5.** For bounded $h$,
#
# $$ R(h) = \min_{\nu} \,\lbrace \mathbb{E}_Q f^\ast(h + \nu) - \nu \rbrace \le \mathbb{E}_Q f^\ast(h). \tag{1.6} $$
#
# *Proof.* If $\mathbb{E}_Q r = 1$, then for every $\nu$
# $\mathbb{E}_Q[hr - f(r)] = \mathbb{E}_Q[(h + \nu) r - f(r)] - \nu \le \mathbb{E}_Q f^\ast(h+\nu) - \nu$.
# So $R(h)$ is at most the minimum, and $\nu = 0$ gives the inequality on the right.
#
# For the converse, let $V(c)$ be the supremum in (1.5) with $\mathbb{E}_Q r = c$ in place of 1. It is
# concave, since mixtures of feasible $r$ are feasible. It is finite for $c > 0$: at least its value at
# the constant $r = c$, and at most $c \sup h$ because $f \ge 0$. So a line touches it from above at
# $c = 1$: there is a $\nu$ with $V(c) \le V(1) - \nu(c - 1)$ for all $c$. Then
# $\mathbb{E}_Q f^\ast(h + \nu) = \sup_c \lbrace V(c) + \nu c \rbrace \le V(1) + \nu = R(h) + \nu$. ∎
#
# The minimiser is the $\nu$ at which the implied ratio $(f^\ast)'(h + \nu)$ has mean 1, if there is one:

# %%
show_source(best_shift)

# %% [markdown]
# **Corollary 1.6.** Three restricted conjugates have closed forms.
#
# | $f$ | $\nu$ | $R(h)$ |
# |---|---|---|
# | `kl` | $-\ln \mathbb{E}_Q e^h$ | $\ln \mathbb{E}_Q e^h$ |
# | `chi2`, if $\min h \ge \mathbb{E}_Q h - 2$ | $-\mathbb{E}_Q h$ | $\mathbb{E}_Q h + \tfrac14 \operatorname{Var}_Q h$ |
# | `total_variation` | $\tfrac12 - \max h$ | $\mathbb{E}_Q \max(h, \max h - 1)$ |
#
# *Proof.* For the first two, the stated $\nu$ gives $e^{h+\nu}$ and $1 + (h + \nu)/2$ a mean of 1; put
# it into (1.6). For total variation, $\mathbb{E}_Q \max(h + \nu, -\tfrac12) - \nu$ never rises with
# $\nu$, so the best $\nu$ is the largest that keeps $h + \nu \le \tfrac12$. ∎
#
# On three points, the ratios of mean 1 fill a triangle, and we can search all of it.

# %%
q, h = np.array([0.5, 0.3, 0.2]), np.array([-1.0, 0.2, 0.4])
first, second = np.triu_indices(1001)
triangle = np.column_stack([first, second - first, 1000 - second]) / 1000
closed_forms = {
    "kl": np.log(q @ np.exp(h)),
    "chi2": q @ h + q @ (h - q @ h) ** 2 / 4,
    "total_variation": q @ np.maximum(h, h.max() - 1),
}

rows = {}
for f in generators:
    slopes = np.linspace(-3, min(f.slope_at_infinity - 0.05, 2), 25)
    with np.errstate(divide="ignore"):
        error = np.abs(brute_conjugate(f.value(ratios), ratios, slopes) - f.conjugate(slopes)).max()
        searched = np.max(triangle @ h - f.value(triangle / q) @ q)
    restricted = varest.restricted_conjugate(h, f=f, q=q)
    assert error < 1e-5
    assert abs(restricted - searched) < 1e-5
    assert abs(restricted - closed_forms.get(f.name, restricted)) < 1e-12
    rows[f.name] = {
        "error of f*": "below 1e-5",
        "R(h) by search": searched,
        "R(h) by (1.6)": restricted,
        "closed form": closed_forms.get(f.name, np.nan),
        "mean of f*(h)": q @ f.conjugate(h),
    }
chapter.table("generators", pd.DataFrame.from_dict(rows, orient="index").rename_axis("f"), ".4f")

# %% [markdown]
# ## 1.6 Where this stops holding
#
# **Without convexity** the biconjugate is not $f$ but the largest convex function below it: straight
# lines cannot reach into a dent. Every bound in the next chapter would then estimate the divergence of
# that other function, which is why `varest.generator` refuses an $f$ that is not convex.

# %%
t, slopes = np.linspace(0, 3, 601), np.linspace(-4, 6, 2001)
dented = (t - 1) ** 2 + 0.9 * np.exp(-(((t - 1.8) / 0.25) ** 2))
envelope = brute_conjugate(brute_conjugate(dented, t, slopes), slopes, t)
assert (envelope <= dented + 1e-12).all()
assert (dented - envelope).max() > 0.5

figure, ax = panels()
ax.plot(t, dented, label="$f$")
ax.plot(t, envelope, "--", label="$f^{**}$")
ax.set(xlabel="$t$", ylabel="value")
ax.legend()
chapter.figure("biconjugate", figure)

# %% [markdown]
# **The minimum in (1.6) need not be a stationary point.** For total variation it lies on the edge of
# the domain of $f^\ast$, where the derivative is not zero. That is why the code bisects, and does not
# use Newton's method.
