"""From pictures to numbers: finding the mouth, and describing the lips."""
