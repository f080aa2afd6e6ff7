"""Five-point listening tests: designing one, giving it, and analysing the answers. Lesson 11."""
