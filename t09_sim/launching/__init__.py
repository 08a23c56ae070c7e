"""Starting a run's processes and its agent, and seeing them end."""
