"""Where recordings come from: the bundled corpus, the real ones, or your own folder."""

lazy from vclab.corpora.catalogue import load_corpus, noise_file
lazy from vclab.corpora.corpus import Corpus, Utterance
lazy from vclab.corpora.folder import media_by_name, read_folder

__all__ = ["Corpus", "Utterance", "load_corpus", "media_by_name", "noise_file", "read_folder"]
