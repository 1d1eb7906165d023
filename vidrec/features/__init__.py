"""Faces to features, and the two engines."""
