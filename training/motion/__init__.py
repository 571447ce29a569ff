"""Real recordings taken apart into physics, altered, and measured again by another sensor."""
