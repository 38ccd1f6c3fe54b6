"""The handlers that render a report. Each output format is the module of its name."""
