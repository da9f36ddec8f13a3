"""Write and read files."""
