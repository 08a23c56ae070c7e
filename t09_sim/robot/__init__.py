"""What the G1 is: description, joints, cameras and kinematics. No control."""
