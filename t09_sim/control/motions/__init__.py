"""Each command as a generator that sets the controller's goals, and yields once an action step."""
