"""Training through the Hugging Face Trainer, and the recipes built on it."""
