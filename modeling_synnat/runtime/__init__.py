"""`Translator`, its engines, and export. Only the torch engines and export import torch."""
