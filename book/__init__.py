"""Building the book: the lessons and the manual as pages that need no Python and no network."""
