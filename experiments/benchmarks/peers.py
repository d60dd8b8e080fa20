"""What people use instead, set up as a careful user would."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform
from scipy.special import digamma, logit

from varest._options import Array

from .laws import Rng

NEIGHBOURS = 5


def prepare(x: Array, y: Array, categorical: tuple[int, ...] = ()) -> tuple[Array, Array]:
    """One-hot categories and standardised columns."""
    pooled = np.vstack([x, y]).astype(float)
    indicators = [pooled[:, [j]] == np.unique(pooled[:, j]) for j in categorical]
    pooled = np.hstack([np.delete(pooled, categorical, axis=1), *indicators])
    pooled = pooled[:, pooled.std(axis=0) > 0]
    pooled = (pooled - pooled.mean(axis=0)) / pooled.std(axis=0)
    return pooled[: len(x)], pooled[len(x) :]


def _jitter(z: Array, rng: Rng) -> Array:
    return z + 1e-6 * rng.normal(size=z.shape)


def knn(x: Array, y: Array, rng: Rng, neighbours: int = NEIGHBOURS) -> float:
    """Wang, Kulkarni and Verdú on SciPy's tree and all cores. Jitter breaks ties."""
    x, y = _jitter(x, rng), _jitter(y, rng)
    within = KDTree(x).query(x, [neighbours + 1], workers=-1)[0]
    across = KDTree(y).query(x, [neighbours], workers=-1)[0]
    return float(x.shape[1] * np.log(across / within).mean() + np.log(len(y) / (len(x) - 1)))


def densratio_ulsif(x: Array, y: Array, rng: Rng, **grid: Any) -> float:
    from densratio import densratio

    np.random.seed(rng.integers(2**32))  # noqa: NPY002 - it draws its centres from the global state
    ratio = densratio(x, y, method="uLSIF", verbose=False, **grid).compute_density_ratio(x)
    return float(np.log(np.maximum(ratio, 1e-3)).mean())


def classifier(kind: str, x: Array, y: Array, rng: Rng) -> float:
    """The mean over x of the cross-fitted log odds, less the prior log odds."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.linear_model import LogisticRegressionCV
    from sklearn.metrics import log_loss
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.neural_network import MLPClassifier

    seed = int(rng.integers(2**31))
    network = partial(
        MLPClassifier, (64,), learning_rate_init=0.01, max_iter=100, tol=1e-3, n_iter_no_change=5
    )
    models = {
        "logistic": [LogisticRegressionCV(Cs=np.logspace(-3, 2, 6), cv=3, scoring="neg_log_loss")],
        "boosting": [
            HistGradientBoostingClassifier(
                max_depth=3, early_stopping=True, max_iter=300, random_state=seed
            )
        ],
        "MLP": [network(alpha=penalty, random_state=seed) for penalty in (0.3, 3)],
    }[kind]
    pooled, labels = np.vstack([x, y]), np.arange(len(x) + len(y)) < len(x)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore"):
        fits = [
            cross_val_predict(m, pooled, labels, cv=folds, method="predict_proba") for m in models
        ]
    chance = np.clip(min(fits, key=partial(log_loss, labels))[labels, 1], 1e-6, 1 - 1e-6)
    return float(logit(chance).mean() - np.log(len(x) / len(y)))


PEERS: dict[str, Callable[[Array, Array, Rng], float]] = {
    "k-NN": knn,
    # Standardised columns have no use for the smallest widths of its default grid.
    "densratio": partial(
        densratio_ulsif, sigma_range=np.logspace(-1, 1, 5), lambda_range=np.logspace(-3, 1, 5)
    ),
    **{kind: partial(classifier, kind) for kind in ("logistic", "boosting", "MLP")},
}


def mmd_pvalue(x: Array, y: Array, rng: Rng, permutations: int) -> float:
    """The permutation test of Gaussian MMD at the median distance."""
    distances = pdist(np.vstack([x, y]), "sqeuclidean")
    kernel = np.exp(-squareform(distances) / (2 * np.median(distances[distances > 0])))
    signs = np.r_[np.full(len(x), 1 / len(x)), np.full(len(y), -1 / len(y))]
    signs = np.vstack([signs, rng.permuted(np.tile(signs, (permutations, 1)), axis=1)])
    statistics = np.vecdot(signs @ kernel, signs)
    return float(np.mean(statistics >= statistics[0]))


def ksg(x: Array, y: Array, rng: Rng, neighbours: int = NEIGHBOURS) -> float:
    """The first estimator of Kraskov, Stögbauer and Grassberger, on standardised columns."""
    x, y = (_jitter((z - z.mean(axis=0)) / z.std(axis=0), rng) for z in (x, y))
    joint = np.hstack([x, y])
    radius = KDTree(joint).query(joint, [neighbours + 1], p=np.inf)[0][:, 0] * (1 - 1e-12)
    counts = [KDTree(z).query_ball_point(z, radius, p=np.inf, return_length=True) for z in (x, y)]
    return float(digamma(neighbours) + digamma(len(x)) - digamma(counts).sum(axis=0).mean())
