"""Solvers of the robust SVM, one algorithm a file."""
