"""A model as something static: text, an HTML table, a figure or code."""
