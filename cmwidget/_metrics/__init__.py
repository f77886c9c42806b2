"""From count tables and scores to metrics, their uncertainty, and the best threshold."""
