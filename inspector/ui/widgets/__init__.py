"""Widgets that draw only their visible rows, and repaint only the rows that change."""
