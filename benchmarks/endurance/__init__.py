"""Long runs of the whole agent: see docs/endurance.md."""
