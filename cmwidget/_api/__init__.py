"""The public models: thin faces over `_model` and `_export`. Nothing here imports widget code."""
