"""The study `sdca_rates`."""
