"""Sources whose pixels, entities or boxes come many to an image or a sentence."""
