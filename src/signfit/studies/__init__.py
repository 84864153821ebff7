"""Protocols: prepared data and parameters in, tidy tables out."""
