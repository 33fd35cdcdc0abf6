"""Results and studies as people read them: text, tables, figures, files and links."""
