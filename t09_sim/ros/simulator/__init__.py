"""The simulator node, an adapter over the episode runner."""
