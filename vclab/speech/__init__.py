"""Sound and video in, features out, and back again."""
