"""What the project needs of the machine itself."""

GL_CURE = "Install Mesa's EGL: sudo apt-get install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri"
COMPILER_CURE = "Install a C++ compiler: sudo apt-get install build-essential"
