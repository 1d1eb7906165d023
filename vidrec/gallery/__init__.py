"""Who is enrolled, as an immutable trained snapshot that is swapped whole."""
