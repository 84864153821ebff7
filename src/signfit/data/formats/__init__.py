"""One reader a format, each with `read(spec, files) -> Dataset`."""
