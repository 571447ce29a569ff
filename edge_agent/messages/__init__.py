"""The one vocabulary: events (stored), frames (shown and heard) and commands (obeyed)."""
