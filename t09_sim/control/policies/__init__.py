"""Walking policies, behind one interface."""
