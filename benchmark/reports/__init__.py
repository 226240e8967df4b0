"""Records in; Markdown, CSV, LaTeX and pictures out. Nothing here trains."""
