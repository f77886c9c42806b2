"""Tables of counts as people and other tools write them."""
