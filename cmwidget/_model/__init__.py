"""A source and the choices made about it, and every result that follows from the two."""
