"""What we know about classes: their ancestry, their well-known tags and their defaults."""
