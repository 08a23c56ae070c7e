# Adds the RealSense D435i where the real G1 has it, with depth. Pass this file as `config`.
robot:
  cameras:
    depth: true
    mounts:
      # The field of view is that of its colour images, to which its driver aligns the depth.
      cam_d435i: {link: torso_link, position: [0.0576, 0.0175, 0.4299], rpy: [0.0, 0.8308, 0.0], fovy_deg: 42}
