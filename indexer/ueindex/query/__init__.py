"""SQL over the index: sessions, typed values, and a view for each class."""
