"""The real G1's DDS topics. All here needs the extra `unitree`; see docs/unitree.md."""
