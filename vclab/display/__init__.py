"""The plot style, spectrograms and players, from plain arrays."""
