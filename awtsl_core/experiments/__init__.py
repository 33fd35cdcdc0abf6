"""From two corpora and an experiment to a scored result."""
