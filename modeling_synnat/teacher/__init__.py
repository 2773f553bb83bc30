"""Autoregressive teachers, and distillation from them."""
