"""The CRFsuite equivalent of `featfarm predict FILE --model MODEL`. Usage: crfsuite_tag.py FILE MODEL."""
import sys

import pycrfsuite
from rich_features import WordCache, extract_features, read_passages

tagger = pycrfsuite.Tagger()
tagger.open(sys.argv[2])
word_cache = WordCache()
for passage in read_passages(sys.argv[1]):
    for sentence, items in zip(passage, extract_features(passage, word_cache)):
        print("".join(f"{' '.join(token)} {tag}\n" for token, tag in zip(sentence, tagger.tag(items))))
