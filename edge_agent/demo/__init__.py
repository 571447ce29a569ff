"""A simulated morning through the real pipeline. It shows the code working, not its accuracy."""
