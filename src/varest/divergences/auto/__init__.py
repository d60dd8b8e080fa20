"""The default estimator: a log ratio chosen by evidence, put into the variational bound."""
