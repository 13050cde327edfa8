"""Demonstrations, and training on them."""
