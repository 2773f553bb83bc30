"""The network and its decoding. Flat and free of our other packages: it ships as Hub remote code.

Importing this package imports nothing, so that `rules` can be read without torch.
"""
