"""All that we know of DuckDB's insides: quoting, its syntax tree and its error texts."""
