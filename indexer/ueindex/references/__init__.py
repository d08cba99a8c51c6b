"""The graph of references: who uses what, what it weighs, and what nothing uses."""
