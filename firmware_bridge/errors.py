"""The root of every error that Lissom raises on purpose."""


class LissomError(Exception):
    """Something the user can put right. The message is one line that says how."""
