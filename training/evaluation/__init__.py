"""Scoring models as they are used: through the Monitor, on people they have never seen."""
