"""Masks, spans and boxes: input that has many things to an image or a sentence."""
