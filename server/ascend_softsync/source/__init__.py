"""Text, encodings, spans and locations."""
