"""Beautiful Soup's decoder, without its statistical guess."""

from bs4 import UnicodeDammit, dammit

# It guesses once charset-normalizer is installed, as it is for Google's libraries, and then reads
# "It was ~~$19~~ $9." as Chinese.
dammit.chardet_module = None

__all__ = ["UnicodeDammit"]
