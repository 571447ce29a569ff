"""From what was detected to what the wearer is told and asked."""
