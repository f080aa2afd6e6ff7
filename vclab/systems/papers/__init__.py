"""The four systems of the two papers, as printed. `docs/papers.md` says where we had to guess."""
