"""What a fit did, as numbers: layouts, distances, and the insides of each method."""
