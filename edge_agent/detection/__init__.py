"""From signals to events: the models, and the little logic that turns their scores into facts."""
