"""From timed samples in a sensor's axes to regular signals in the body's. All of it is causal."""
