# What each variation draws from. A pair is a range that is drawn from uniformly. Metres, kilograms
# and degrees. To change a value, put it under `variations:` in a file of your own.

distractors:
  objects: [2, 4]          # how many more free objects; their sizes and masses are those below
  squares: [1, 2]
  distance: [0.45, 1.3]    # of each from the object to pick
  square_edge: [0.12, 0.26]

objects:
  size: [0.05, 0.09]       # a ball's diameter, a cube's edge, a can's height
  mass: [0.03, 0.15]
  can_width: [0.7, 1.0]    # as a share of its height, and never under the smallest size

table:
  depth: [0.6, 0.9]
  width: [1.0, 1.5]
  height: [0.55, 0.85]
  distance: [0.5, 2.5]     # of its nearest edge from the object

search:
  boxes: [1, 3]
  box_edge: [0.3, 0.7]
  box_height: [0.4, 0.7]
  nearest_start: 1.0       # of the robot to the object

appearance:
  light_level: [0.6, 1.15]
  light_tint: [0.8, 1.0]   # of its red, green and blue
  light_elevation: [25, 85]
  hue_shift: [-8, 8]       # of the named colours
  shade: [0.65, 1.0]

camera:
  shift: 0.02              # the most, in any direction
  turn: 5
  zoom: [0.85, 1.15]       # multiplies the field of view
  exposure: [0.7, 1.3]
  blur: [0.0, 1.5]         # standard deviation, pixels
  noise: [0.0, 8.0]        # standard deviation in grey levels, on top of the camera's own
