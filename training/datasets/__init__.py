"""Public datasets, read in their publishers' layouts into one in-memory form."""
