"""Results as Plotly figures. They set no text or background colour, so they suit light and dark alike."""
