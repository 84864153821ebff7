"""Dense algebra for a few dozen problems that share one large matrix."""
