from .catalogue import load_corpus as load_corpus
from .catalogue import noise_file as noise_file
from .corpus import Corpus as Corpus
from .corpus import Utterance as Utterance
from .folder import media_by_name as media_by_name
from .folder import read_folder as read_folder
