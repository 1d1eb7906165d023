"""The page, its API, and the WHIP and WHEP endpoints."""
