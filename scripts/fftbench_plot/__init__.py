"""Figures, tables and a report from result files: results -> cases -> figures as data -> files."""
