"""One SQLite file: people, their faces, sightings and scanned files."""
