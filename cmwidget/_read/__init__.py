"""From whatever the user holds to class codes, scores and weights."""
