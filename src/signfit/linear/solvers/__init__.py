"""One algorithm a file. `signfit.linear.registry` says what each supports."""
