"""`find`: the Content Browser's search syntax, turned into SQL."""
