"""Rules that gate a commit or a build."""
