"""The DuckDB file: its tables, its generations, and writing to it."""
