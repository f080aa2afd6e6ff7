"""What the `best` presets run: the papers' functions, and some of our own. Lesson 12."""
