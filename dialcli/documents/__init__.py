"""PDF, Word, Markdown and text files as paragraphs with their pages."""
