"""One document model, written as terminal text, JSON, LaTeX, Markdown, HTML, PDF and Word."""
