"""A second opinion on KL, in closed form, for samples that look normal."""
