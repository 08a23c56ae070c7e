"""What stored runs show: rates, comparisons, and why an episode failed."""
