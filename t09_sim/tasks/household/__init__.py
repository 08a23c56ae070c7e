"""The suite's tasks besides T09. Each file is written as a user's own task is, to be copied."""
