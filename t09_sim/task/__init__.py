"""The rules: layouts, the scene, the judge, and what agents are told."""
