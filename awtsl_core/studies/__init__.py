"""Many fits at once: searching a method's weights, and comparing methods over pairs of corpora."""
