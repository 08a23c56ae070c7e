"""Links to policy servers."""
