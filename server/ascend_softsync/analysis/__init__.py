"""Finds waits, sets and reports, and groups them into protocols. Does no I/O."""
