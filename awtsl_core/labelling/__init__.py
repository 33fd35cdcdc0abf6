"""Labelling recordings that have no labels: cutting them, the labels, corrections, and saved models."""
