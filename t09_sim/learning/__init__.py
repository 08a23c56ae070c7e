"""Datasets, and what other people's trainers need."""
