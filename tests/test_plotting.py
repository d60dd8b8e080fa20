import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import varest

NAME = r"cost in $ and $\nonsense{"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("method", ["auto", "restricted"])
def test_the_column_that_differs_is_drawn_and_its_name_stays_text(rng, method):
    x, y = (pd.DataFrame(z, columns=["same", NAME]) for z in rng.normal(size=(2, 400, 2)))
    ax = varest.divergence(x + np.array([0, 1]), y, method=method).plot()
    ax.figure.canvas.draw()
    on_x, on_y, reweighted = (patch.get_data().values for patch in ax.patches)
    assert ax.get_xlabel() == NAME
    assert np.abs(reweighted - on_x).sum() < np.abs(on_y - on_x).sum() / 2


def test_categories_dates_and_constants(rng):
    days = pd.Timestamp("2021-06-01") + pd.to_timedelta(rng.integers(300, size=200), "D")
    table = pd.DataFrame({"level": rng.choice([NAME[:15], "b"], 200), "day": days, "one": 1.7e9})
    fit = varest.divergence(table[:100], table[100:])
    for column, expected in (("level", NAME[:15]), ("day", "2022"), ("one", "0")):
        ax = fit.plot(column)
        ax.figure.canvas.draw()
        assert any(expected in label.get_text() for label in ax.get_xticklabels())
    with pytest.raises(ValueError, match="column must be one of"):
        fit.plot("missing")


def test_pca_plot_shows_both_curves(base):
    pca = varest.pca_error(base[0], rate=1, method="bootstrap", resamples=60)
    held_out, training = (line.get_ydata() for line in pca.plot().lines[:2])
    assert (held_out == pca.error).all()
    assert (training == pca.train_error).all()
