"""Who gets a name, and who must not."""
