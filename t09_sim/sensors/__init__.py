"""What the robot senses of the true state. They work alike on every engine."""
