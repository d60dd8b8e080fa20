"""The error of PCA on rows that it was not fitted to."""
