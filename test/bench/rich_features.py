"""The rich features of shared/features/rich, as a CRFsuite user would compute them, for text in Latin script.

Features that depend only on the word are computed once per distinct word, as featfarm does.
"""
import re
from collections import Counter, defaultdict

PASSAGE_LENGTH = 5000
PADDING = "<pad>"


def read_passages(path):
    """Yields a CoNLL file's passages: lists of sentences, which are lists of [word, pos, tag]."""
    with open(path, "rb") as file:
        raw = file.read()
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        text = raw.decode("cp1252")
    for document in re.split(r"(?m)^-DOCSTART-.*\n", text):
        passage, token_count = [], 0
        for block in filter(str.strip, document.split("\n\n")):
            passage.append([line.split(" ") for line in block.strip("\n").split("\n")])
            token_count += len(passage[-1])
            if token_count >= PASSAGE_LENGTH:
                yield passage
                passage, token_count = [], 0
        if passage:
            yield passage


class Word:
    def __init__(self, text):
        shape = "".join("X" if c.isupper() else "x" if c.islower() else "0" if c.isdigit() else c for c in text)
        self.lower = lower = re.sub(r"\d", "0", text.lower())
        self.outline = outline = re.sub(r"(.)\1+", r"\1", shape)
        self.has_capital = "X" in shape
        parts = lower.split("-") if "-" in lower else [""]
        spelling = [
            re.sub(r"(.)\1{4,}", r"\1\1\1\1", shape), text[:1], text[:2], text[:3], lower[:4], lower[:5],
            *(lower[-length:] for length in range(1, 7)), lower[1:4], lower[-4:-1], lower[-5:-2],
            parts[0], parts[-1], f"{outline}|{lower[-2:]}", f"{outline}|{lower[-3:]}",
        ]
        self.spelling = [f"s{index}={value}" for index, value in enumerate(spelling)]
        self.window = [[f"w{index}={text}", f"l{index}={lower}", f"o{index}={outline}"] for index in range(5)]


class WordCache(dict):
    def __missing__(self, text):
        self[text] = word = Word(text)
        return word


class Run:
    """Adjacent capitalised words, from index `first` to `last`. `lower` and `pos` are padded by two at each end."""

    def __init__(self, lower, pos, first, last):
        self.first, self.last = first, last
        self.before, self.after = before, after = lower[first - 1], lower[last + 1]
        boundary_values = [lower[first], lower[last], before, after, before[-4:]]
        context_values = [f"{lower[first - 2]}|{before}", f"{after}|{lower[last + 2]}", lower[last][-3:], after[-2:]]
        pos_pair = f"{pos[first - 1]}|{pos[last + 1]}"
        values = [*boundary_values, *context_values, pos_pair]
        self.features = [f"r{index}={value}" for index, value in enumerate(values)]
        self.longest_run_features = [f"d{index}={value}" for index, value in enumerate(boundary_values)]

    def format_position(self, index):
        return f"{self.first == 2}{min(index - self.first, 3)}/{min(self.last - index, 3)}"


NO_RUN_FEATURES = [f"{kind}{index}=" for kind, count in (("r", 10), ("d", 5), ("m", 7)) for index in range(count)]


def add_mention_features(mentions):
    """Adds to each capitalised mention of one word the features of its run and of the word's other mentions."""
    _, longest, longest_index = max(mentions, key=lambda mention: mention[1].last - mention[1].first)
    frequency_bin = min(len(mentions).bit_length(), 4)
    neighbours = [("", ""), *((run.before, run.after) for _, run, _ in mentions), ("", "")]
    for mention_index, (item, run, index) in enumerate(mentions):
        position = run.format_position(index)
        values = [
            position, f"{frequency_bin}|{position}", f"{longest.format_position(longest_index)}|{position}",
            *neighbours[mention_index], *neighbours[mention_index + 2],
        ]
        item += run.features + longest.longest_run_features
        item += [f"m{index}={value}" for index, value in enumerate(values)]


def extract_features(passage, word_cache):
    """Returns the 74 attributes of each token, per sentence. `word_cache` is shared by all passages of a file."""
    sentences = [[word_cache[token[0]] for token in sentence] for sentence in passage]
    lowercase_words = {word.lower for words in sentences for word in words if not word.has_capital}
    capital_counts = Counter(word.lower for words in sentences for word in words[1:] if word.has_capital)
    mentions, result = defaultdict(list), []
    for sentence, sentence_words in zip(passage, sentences):
        padding_words, padding_values = [word_cache[PADDING]] * 2, ["", ""]
        words = padding_words + sentence_words + padding_words
        lower = padding_values + [word.lower for word in sentence_words] + padding_values
        outline = padding_values + [word.outline for word in sentence_words] + padding_values
        pos = padding_values + [token[1] for token in sentence] + padding_values
        case = padding_values + [
            f"{word.has_capital}{index == 0}{word.has_capital and word.lower in lowercase_words}"
            f"{capital_counts[word.lower] > (word.has_capital and index > 0)}"
            for index, word in enumerate(sentence_words)
        ] + padding_values
        items, run = [], None
        for index, word in enumerate(sentence_words, 2):
            shapes = f"{outline[index - 1]}|{outline[index]}"
            item = [
                *words[index - 2].window[0], *words[index - 1].window[1], *word.window[2],
                *words[index + 1].window[3], *words[index + 2].window[4], *word.spelling,
                "p0=" + pos[index - 2], "p1=" + pos[index - 1], "p2=" + pos[index],
                "p3=" + pos[index + 1], "p4=" + pos[index + 2],
                "c0=" + case[index - 1], "c1=" + case[index], "c2=" + case[index + 1],
                f"a={shapes}|{outline[index + 1]}", f"b={lower[index - 1]}|{outline[index]}",
                f"c={outline[index]}|{lower[index + 1]}",
                f"d={lower[index - 1]}|{lower[index]}", f"e={lower[index]}|{lower[index + 1]}",
                "f=" + shapes, f"g={outline[index]}|{outline[index + 1]}",
                f"h={pos[index - 1]}|{pos[index]}", f"i={pos[index]}|{pos[index + 1]}", f"j={pos[index]}|{shapes}",
            ]
            items.append(item)
            if not word.has_capital:
                item += NO_RUN_FEATURES
                continue
            if run is None or run.last < index:
                last = index
                while words[last + 1].has_capital:
                    last += 1
                run = Run(lower, pos, index, last)
            mentions[word.lower].append((item, run, index))
        result.append(items)
    for word_mentions in mentions.values():
        add_mention_features(word_mentions)
    return result


def read_instances(path):
    """Yields each sentence's attributes and tags."""
    word_cache = WordCache()
    for passage in read_passages(path):
        for sentence, items in zip(passage, extract_features(passage, word_cache)):
            yield items, [token[-1] for token in sentence]
