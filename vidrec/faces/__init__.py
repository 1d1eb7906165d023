"""Pictures to tracks of faces."""
