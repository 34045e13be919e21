"""The formats of `compare`."""
