"""Scores, significance, benchmarks and plots."""
