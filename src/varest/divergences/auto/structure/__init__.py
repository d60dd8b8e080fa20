"""Structure in the pooled rows, found without their labels, so that finding it overfits nothing."""
