"""METEOR as NLTK computes it: exact words, then Porter stems, then WordNet's synonyms."""

from functools import lru_cache

from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.stem.porter import PorterStemmer
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from nltk.translate.meteor_score import single_meteor_score

from dialcli.evaluation.wordnet import open_wordnet

# Untrained, so that no score depends on whether NLTK's punkt data is installed.
_SENTENCES = PunktSentenceTokenizer()
_WORDS = NLTKWordTokenizer()


class _Stems:
    """Remembered, because words recur."""

    stem = staticmethod(lru_cache(maxsize=1 << 16)(PorterStemmer().stem))


class Meteor:
    """This scores replies by METEOR, with the synonyms of an open WordNet."""

    def __init__(self, wordnet: WordNetCorpusReader) -> None:
        self._wordnet = wordnet

    @classmethod
    def open(cls) -> "Meteor":
        """Return a scorer, downloading WordNet if need be. Raise `DialError` where it cannot be had."""
        return cls(open_wordnet())

    def __call__(self, reference: str, reply: str) -> float:
        """Return the METEOR of a reply against its reference, from 0 to 1."""
        return single_meteor_score(_tokens(reference), _tokens(reply), stemmer=_Stems(), wordnet=self._wordnet)


@lru_cache(maxsize=4096)
def _tokens(text: str) -> tuple[str, ...]:
    return tuple(word for sentence in _SENTENCES.tokenize(text) for word in _WORDS.tokenize(sentence))
