"""Reduces English words to their stems, for the docs index and for comparing texts."""

from functools import lru_cache

_LONGEST_WORD = 40


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Return the lower-case Snowball stem, which "booked" and "Bookings" share."""
    # The package loads every language, which a process that only watches need not pay for.
    from snowballstemmer.english_stemmer import EnglishStemmer

    word = word.lower()
    return word if len(word) > _LONGEST_WORD else str(EnglishStemmer().stemWord(word))
