fit_auto=None
