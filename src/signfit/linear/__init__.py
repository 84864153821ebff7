"""Sign-constrained linear models."""
