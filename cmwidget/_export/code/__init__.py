"""A policy as source code that needs nothing of this package."""
