"""Where a model's counts and rows come from: arrays, a ready table, or a query engine."""
