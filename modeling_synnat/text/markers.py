"""The characters that stand for something else in what the model sees: spaces and protected spans."""

SPACE = "▁"

# Ordinary tokens of the vocabulary. The model learns to carry them in place of a word, a number or a measure,
# and beside a word (emoji).
MARKERS: str = "".join(chr(code) for code in range(0xE000, 0xE008))
