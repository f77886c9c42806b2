"""From class codes and scores to count tables, at one threshold or at many."""
