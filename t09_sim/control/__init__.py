"""From a command to joint targets: motions, the state machine, IK and walking policies."""
