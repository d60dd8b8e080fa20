"""f-divergences: generators, variational bounds and estimators from two samples."""
