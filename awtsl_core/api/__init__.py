"""`run`, `tune` and `compare` for Python, and the reports that they return."""
