"""Judged episodes in processes of their own: one for a demo, or many."""
