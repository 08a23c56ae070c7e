"""Plots, pictures, videos and pages of stored runs."""
