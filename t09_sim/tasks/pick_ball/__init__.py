"""T09: pick a ball up from the floor, and put it in a square on the table."""
