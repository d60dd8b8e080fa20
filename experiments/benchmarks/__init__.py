"""Accuracy and speed beside the peers: `snakemake benchmarks`."""
