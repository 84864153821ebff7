"""Statistics, figures, tables, claims and HTML. Nothing here fits a model."""
