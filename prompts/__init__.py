"""What is asked of a model: one Markdown prompt and one typed answer for each task."""
