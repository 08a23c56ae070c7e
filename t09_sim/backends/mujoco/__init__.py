"""The embedded back end, which needs no GPU."""
