"""Bytes in, timed SI samples out."""
