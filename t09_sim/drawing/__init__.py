"""Pictures of any state of a scene, with OpenGL, whichever engine simulated it."""
