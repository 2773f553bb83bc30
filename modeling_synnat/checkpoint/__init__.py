"""What a stored model is, and file plumbing. Imports no torch."""
