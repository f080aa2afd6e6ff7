"""Where recordings come from: the bundled corpus, the real ones, or your own folder."""
