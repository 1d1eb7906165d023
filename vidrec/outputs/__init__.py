"""Sightings to people and programs."""
