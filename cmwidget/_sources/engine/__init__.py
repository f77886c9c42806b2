"""Queries for data that stays on its engine. Each is written once, in Narwhals."""
