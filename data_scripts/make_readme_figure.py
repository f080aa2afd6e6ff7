"""Draw docs/conversion.png from the synthetic corpus."""

from pathlib import Path

import vclab
from vclab.corpora.catalogue import load_corpus
from vclab.display.spectrograms import spectrograms
from vclab.speech.noise import add_noise

if __name__ == "__main__":
    corpus = load_corpus("bundled-sentences")
    source, target = (utterance.load() for utterance in corpus.development[0])
    noisy = add_noise(source, snr_db=10)
    converted = vclab.train("nmf", corpus=corpus, lips=False).convert(noisy).recording
    sounds = {"Source, in noise (synthetic)": noisy, "Converted": converted, "Target": target}
    (Path(__file__).parents[1] / "docs" / "conversion.png").write_bytes(spectrograms(sounds).png)
