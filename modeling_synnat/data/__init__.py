"""Corpora, tokenizers, batches, and the files that hold them."""
