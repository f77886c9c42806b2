"""The widgets: traits, and their traffic with the browser."""
