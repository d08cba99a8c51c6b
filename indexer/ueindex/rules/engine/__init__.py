"""Turns rules into SQL, and runs it."""
