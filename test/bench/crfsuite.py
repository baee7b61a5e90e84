"""Trains and times CRFsuite from CoNLL files, including feature extraction, and scores tags with seqeval."""
import json
import sys
import time

import pycrfsuite
from rich_features import read_instances
from seqeval.metrics import accuracy_score, f1_score


def measure_cpu_time(action):
    start = time.process_time()
    return action(), time.process_time() - start


def train_model(path, model):
    # L-BFGS is CRFsuite's default algorithm.
    trainer = pycrfsuite.Trainer("lbfgs", verbose=False)
    trainer.set_params({"c1": 0.1, "c2": 0.1, "max_iterations": 100, "feature.possible_transitions": True})
    for items, tags in read_instances(path):
        trainer.append(items, tags)
    trainer.train(model)


job = json.load(sys.stdin)
_, train_seconds = measure_cpu_time(lambda: train_model(job["train"], job["model"]))

tagger = pycrfsuite.Tagger()
tagger.open(job["model"])
predicted, tag_seconds = measure_cpu_time(lambda: [tagger.tag(items) for items, _ in read_instances(job["test"])])

sentences, gold = zip(*((pycrfsuite.ItemSequence(items), tags) for items, tags in read_instances(job["test"])))
_, decode_seconds = measure_cpu_time(lambda: [tagger.tag(items) for items in sentences])

labels = iter(job["featfarmLabels"])
featfarm_tags = [[next(labels) for _ in tags] for tags in gold]
metric = f1_score if job["entities"] else accuracy_score
seconds = {"trainSeconds": train_seconds, "tagSeconds": tag_seconds, "decodeSeconds": decode_seconds}
scores = {"peerScore": metric(list(gold), predicted), "featfarmScore": metric(list(gold), featfarm_tags)}
json.dump({**seconds, **scores}, sys.stdout)
