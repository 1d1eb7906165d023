"""The jobs that users ask for, scheduled over the cores."""
