"""Free text, in any script."""

import re
import unicodedata
from typing import Any

# Thai, Lao, Myanmar, Khmer, Japanese and Chinese put no spaces between words, and Korean joins endings on.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
# Python's \w leaves out combining marks, which are the vowels of Hebrew, Arabic and the Indic scripts.
_WORD = "[\\w\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0980-\u0eff\u1000-\u109f\u1780-\u17ff]+"
_SENTENCE = 6  # words
_MOST_STOCK_PHRASES = 50


def is_free_text(texts: list[str], n_cells: int) -> bool:
    """Whether these distinct values of a column are phrases that seldom repeat, or many whole sentences."""
    sample = sorted(texts)[:: len(texts) // 1000 + 1]
    lengths = [len(text.split()) + sum(map(len, _UNSPACED.findall(text))) // 3 for text in sample]
    if len(texts) > _MOST_STOCK_PHRASES and sum(lengths) >= _SENTENCE * len(sample):
        return True
    return len(texts) > 0.8 * n_cells and 2 * sum(length > 1 for length in lengths) > len(sample)


def word_counter(**settings: Any) -> Any:
    """scikit-learn's vectoriser, with pairs of characters for words in scripts that have no spaces."""
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(preprocessor=_spaced, token_pattern=_WORD, **settings)


def _spaced(text: str) -> str:
    return _UNSPACED.sub(_pairs, unicodedata.normalize("NFKC", text).casefold())


def _pairs(run: re.Match[str]) -> str:
    return " " + " ".join(run[0][k : k + 2] for k in range(max(len(run[0]) - 1, 1))) + " "
