"""Set each term's prior variance by its evidence, in a Gaussian approximation to the likelihood."""

import heapq
from collections import defaultdict

import numpy as np
from scipy.linalg.blas import dgemm
from scipy.special import expit

from ..._options import Array
from .terms import Term

# The prior on a needed term's variance: log-normal, from a faint effect to near separation.
VARIANCES = np.geomspace(1e-4, 1e3, 36)
LOG_PRIOR = -0.5 * ((np.log(VARIANCES) - np.log(0.7)) / 2.2) ** 2
LOG_PRIOR -= np.logaddexp.reduce(LOG_PRIOR)
OVERWHELMING = 15.0
MIN_CHANCE, HOPELESS = 0.1, 0.01
# Larger terms come with uncorrelated features, so their information is nearly diagonal already.
MAX_ROTATED_FEATURES = 310


def log_bayes_factors(eigenvalues: Array, squared_scores: Array) -> Array:
    """ln evidence for each prior variance τ against τ = 0: ½Σ [τg²/(1 + τe) − ln(1 + τe)].

    e are the eigenvalues of a term's information matrix and g its score in that basis.
    """
    growth = 1 + VARIANCES[:, None] * eigenvalues
    return ((VARIANCES[:, None] / growth) @ squared_scores).T / 2 - np.log(growth).sum(axis=1) / 2


def _slices(terms: list[Term]) -> dict[Term, slice]:
    ends = np.cumsum([len(term.mean) for term in terms])
    return {term: slice(end - len(term.mean), end) for term, end in zip(terms, ends, strict=True)}


class Evidence:
    """The information and score of all candidate features, with the terms in use integrated out."""

    def __init__(self, terms: list[Term], information: Array, score: Array) -> None:
        self.terms, self.slices = terms, _slices(terms)
        self.information, self.score = np.asfortranarray(information), score
        self.doubt: dict[Term, float] = {}  # the variance of each term's gain in log likelihood
        prior = np.concatenate([np.full(len(term.mean), term.variance) for term in terms])
        if prior.any():
            self._absorb(np.flatnonzero(prior), prior[prior > 0])

    def _absorb(self, features: Array | slice, extra: Array) -> None:
        """Add `extra` to the prior variance of some features."""
        columns = self.information[:, features]
        gain = np.linalg.solve(np.diag(1 / extra) + columns[features], columns.T)
        self.score = self.score - self.score[features] @ gain
        self.information = dgemm(-1, columns.copy("F"), gain, 1, self.information, overwrite_c=True)

    def _keep(self, terms: list[Term]) -> None:
        """Forget the other terms, since every change costs the square of the number of features."""
        kept = np.zeros(len(self.score), bool)
        for term in terms:
            kept[self.slices[term]] = True
        self.information = np.asfortranarray(self.information[np.ix_(kept, kept)])
        self.score, self.slices = self.score[kept], _slices(terms)

    def _weigh(self, term: Term, log_odds: float) -> tuple[float, float, float]:
        """The term's log posterior odds given the others, and the variance to carry it with.

        That variance gives the degrees of freedom that the term has on posterior average, so one
        fit stands in for an average over models.
        """
        block = self.slices[term]
        eigenvalues, score = self.information[block, block].diagonal(), self.score[block]
        if 1 < len(score) <= MAX_ROTATED_FEATURES:
            eigenvalues, vectors = np.linalg.eigh(self.information[block, block])
            score = score @ vectors
        own = np.maximum(1 - term.variance * eigenvalues, 1e-10)  # take the term's own prior out
        eigenvalues, squares = np.maximum(eigenvalues, 1e-12) / own, (score / own) ** 2
        posterior = LOG_PRIOR + log_bayes_factors(eigenvalues, squares)
        total = np.logaddexp.reduce(posterior)
        chance = 1.0 if term.established else float(expit(total + log_odds))
        weights = chance * np.exp(posterior - total)
        shrinkage = 1 - 1 / (1 + VARIANCES[:, None] * eigenvalues)
        freedom = shrinkage.sum(axis=1)
        gain = np.exp(posterior - total) @ (shrinkage**2 @ (squares / eigenvalues) + freedom) / 2
        self.doubt[term] = float(chance * (1 - chance) * gain**2)
        if chance < MIN_CHANCE:
            return total + log_odds, chance, 0.0
        return (
            total + log_odds,
            chance,
            float(np.exp(np.interp(weights @ freedom, freedom, np.log(VARIANCES)))),
        )

    def sweep(self) -> float:
        """Visit every term once, strongest first, so that rivals see what it explains.

        Returns the log of the mean Bayes factor of the terms, before any was changed.
        """
        found: defaultdict[str, float] = defaultdict(float)
        for term in self.terms:
            found[term.family] += term.chance
        # A family with many proven members makes its other members more likely.
        odds = {
            term: np.log(max(found[term.family] - term.chance + 0.5, 1) / term.rivals)
            for term in self.terms
        }
        # Entries are (−strength, changes made before it was weighed, tie-breaker, term).
        changes, weighed = 0, {term: self._weigh(term, odds[term]) for term in self.slices}
        strengths = [strength for strength, _, _ in weighed.values()]
        support = np.logaddexp.reduce(strengths) - np.logaddexp.reduce([*odds.values()])
        for term, (_, chance, _) in weighed.items():
            term.chance = chance
        self._keep([term for term in weighed if term.variance or term.chance > HOPELESS])
        queue = sorted((-weighed[term][0], 0, k, term) for k, term in enumerate(self.slices))
        while queue:
            _, when, index, term = heapq.heappop(queue)
            if when < changes:
                weighed[term] = self._weigh(term, odds[term])
                heapq.heappush(queue, (-weighed[term][0], changes, index, term))
                continue
            strength, term.chance, variance = weighed[term]
            term.established |= strength > OVERWHELMING
            # Changing a large term is costly, and its many features average out a rough variance.
            tolerance = 0.02 if len(term.mean) <= MAX_ROTATED_FEATURES else 0.25
            if abs(variance - term.variance) > tolerance * term.variance:
                self._absorb(self.slices[term], np.full(len(term.mean), variance - term.variance))
                term.variance, changes = variance, changes + 1
        return float(support)
