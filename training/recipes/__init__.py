"""One recipe for each shipped model, and what they share."""
