"""Plans the reports for a protocol and turns them into edits. Does no I/O."""
