"""Reads the files in which users bring their things."""
