"""Named entities and their state, described for any engine. It knows no task."""
