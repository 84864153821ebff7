"""The study `when_signs_help`."""
