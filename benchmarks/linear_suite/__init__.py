"""The parts of `benchmarks.linear`."""
