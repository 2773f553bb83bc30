"""Real text around the model: lines, sentences, protected spans and glossaries, in pure Python."""
