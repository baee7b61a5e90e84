# A small experiment on the synthetic corpus, which takes seconds: featfarm experiment examples/synthetic.yaml
title: The thesis's rounds in small, on synthetic data
train: synthetic.conll

defaults:
  folds: 3
  holdout: 0.2

stages:
  - name: selected
    heading: One step
    command: select
    features: [firstCap_*, prefix_FOCUS, suffix_FOCUS, wordLength_FOCUS]
    maxFeatures: 12
  - name: neighbours
    from: selected
    timbl: -k3 -mM -dID
  - name: seed-lists
    from: selected
    seedLists: training

  - name: chunks
    heading: Two steps
    from: selected
    task: chunking
  - name: classified
    from: selected
    task: predicted-chunks
    chunker: chunks
  - name: ceiling
    label: perfect chunks
    from: selected
    task: perfect-chunks

  - name: stacked
    heading: Stacking and rules
    from: seed-lists
    stack: predicted
  - name: corrected
    from: stacked
    rules: dutch
    errors: 2
