"""One module a study: what its page shows."""
