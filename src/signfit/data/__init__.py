"""Fetching, reading and preparing data sets."""
