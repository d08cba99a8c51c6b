"""Blueprint graphs: their tables, their analysis across a project, and their pictures."""
