"""Reads the objects of many packages at once, as columns.

An operation here takes arrays with one entry for each object or value. It follows the layouts
that the decoders declare (see `forms`), and only where the bytes fit them exactly. Any other
value is handed to its decoder, so what is unread, and why, is decided in one place.
"""
