"""The nodes. They convert and publish, and hold no rule and no control."""
