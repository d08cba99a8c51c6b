"""Tables that say what stored objects mean, such as placed actors. A small file each."""
