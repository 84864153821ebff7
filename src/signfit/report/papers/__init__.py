"""One module a paper: the verdicts on its claims."""
