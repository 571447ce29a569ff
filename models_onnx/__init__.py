"""The shipped models, their cards and the loader."""
