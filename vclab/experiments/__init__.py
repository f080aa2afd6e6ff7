"""The reproductions of the two papers, and the one runner that they share."""
