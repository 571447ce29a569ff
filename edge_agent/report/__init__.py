"""Events in plain words and pictures, for a physiotherapist."""
