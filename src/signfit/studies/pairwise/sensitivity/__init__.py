"""The study `pairwise_sensitivity`."""
