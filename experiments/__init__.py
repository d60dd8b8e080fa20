"""Seeded experiments, and the workflow steps that turn them into chapters."""
