"""Diagnostics, notes and fixes, and the engine that every rule emits to."""
