"""Results and experiments in forms that can be taken away."""
