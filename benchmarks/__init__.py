"""Speed beside the alternatives. Run each with `python -m benchmarks.NAME`."""
