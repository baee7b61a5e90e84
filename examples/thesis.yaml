# Chapter 5 of Bogers' 2004 thesis on the Dutch corpus of CoNLL-2002, with the thesis's figures beside ours:
#
#   featfarm experiment examples/thesis.yaml --data DIRECTORY
#
# DIRECTORY holds ned.train, ned.testa and ned.testb. docs/thesis.md discusses the results, and
# docs/experiments.md describes this format.
title: Dutch named entity recognition, as in Bogers (2004)
reference: thesis
train: ned.train
dev: ned.testa
test: ned.testb

# The k-NN stages use the settings that the thesis found (its appendix C). With `true`, each searches its own
# by wrapped progressive sampling instead, which takes longer.
retune: false

defaults:
  search: sffs
  race: true

stages:
  # Each search may add as many features as the thesis's did. Remove `maxFeatures` to let it run to its end.
  - name: select-one-step
    heading: Table 5.1. Selected features
    label: one-step classification
    command: select
    maxFeatures: 18
    reference:
      features:
        [
          firstCap_FOCUS,
          suffix_FOCUS,
          prefix_FOCUS,
          allLowercase_L1,
          containsPunctuation_FOCUS,
          suffix_L1,
          suffix_R1,
          prefix_L2,
        ]
  - name: select-chunking
    label: chunking
    command: select
    task: chunking
    maxFeatures: 17
    reference:
      features:
        [firstCap_FOCUS, firstCap_L1, prefix_FOCUS, firstCap_R1, suffix_L1, suffix_FOCUS, allLowercase_L2]
  - name: select-predicted
    label: classification with imperfect chunks
    command: select
    task: predicted-chunks
    chunker: select-chunking
    maxFeatures: 16
    reference:
      features: [suffix_FOCUS, prefix_FOCUS, wordLength_FOCUS, prefix_L1, prefix_L2]
  - name: select-perfect
    label: classification with perfect chunks
    command: select
    task: perfect-chunks
    maxFeatures: 15
    reference:
      features: [suffix_FOCUS, containsPunctuation_FOCUS, prefix_FOCUS, prefix_R1]

  - name: knn-one-step
    heading: Table 5.2. Basic experiments
    label: one-step, selected features
    from: select-one-step
    timbl: -k1 -mM -w2 -dZ
    reference: { development: 58.38, test: 60.03 }
  - name: knn-all
    label: one-step, all features
    timbl: -k7 -mJ -w1 -dIL
    reference: { development: 67.78, test: 70.58 }
  - name: knn-chunking
    label: two-step, only chunking
    from: select-chunking
    timbl: -k5 -mO -w1 -dIL
    reference: { development: 87.31, test: 88.58 }
  - name: knn-predicted
    label: two-step, imperfect chunking
    from: select-predicted
    chunker: knn-chunking
    timbl: -k11 -mO -w1 -dZ
    reference: { development: 54.52, test: 57.44 }
  - name: knn-perfect
    label: two-step, perfect chunking
    from: select-perfect
    timbl: -k5 -mM -w1 -dIL
    reference: { development: 65.74, test: 70.07 }
  - name: maxent-one-step
    label: one-step, selected features
    from: select-one-step
    reference: { development: 54.75, test: 57.40 }
  - name: maxent-all
    label: one-step, all features
    reference: { development: 54.72, test: 56.42 }
  - name: maxent-chunking
    label: two-step, only chunking
    from: select-chunking
    reference: { development: 84.41, test: 82.86 }
  - name: maxent-predicted
    label: two-step, imperfect chunking
    from: select-predicted
    reference: { development: 60.61, test: 61.17 }
  - name: maxent-perfect
    label: two-step, perfect chunking
    from: select-perfect
    reference: { development: 64.34, test: 67.16 }

  # The thesis's lists also held names from the internet. To add your own, list files named after the entity
  # types: `seedLists: [training, PER.txt, LOC.txt]`. As in the thesis, the chunkers are those of table 5.2.
  - name: knn-one-step-seeds
    heading: Table 5.3. Seed lists
    label: one-step, selected features
    from: knn-one-step
    seedLists: &lists [training]
    timbl: -k3 -mJ -w0 -dID
    reference: { development: 62.50, test: 64.21 }
  - name: knn-all-seeds
    label: one-step, all features
    from: knn-all
    seedLists: *lists
    timbl: -k7 -mJ -w1 -dIL
    reference: { development: 67.93, test: 69.35 }
  - name: knn-chunking-seeds
    label: two-step, only chunking
    from: knn-chunking
    seedLists: *lists
    timbl: -k3 -mO -w1 -dIL
    reference: { development: 84.67, test: 86.26 }
  - name: knn-predicted-seeds
    label: two-step, imperfect chunking
    from: knn-predicted
    seedLists: *lists
    timbl: -k19 -mM -w1 -dIL
    reference: { development: 65.86, test: 68.52 }
  - name: knn-perfect-seeds
    label: two-step, perfect chunking
    from: knn-perfect
    seedLists: *lists
    timbl: -k25 -mJ -w1 -dID
    reference: { development: 66.84, test: 70.13 }
  - name: maxent-one-step-seeds
    label: one-step, selected features
    from: maxent-one-step
    seedLists: *lists
    reference: { development: 58.83, test: 61.81 }
  - name: maxent-all-seeds
    label: one-step, all features
    from: maxent-all
    seedLists: *lists
    reference: { development: 55.63, test: 58.20 }
  - name: maxent-chunking-seeds
    label: two-step, only chunking
    from: maxent-chunking
    seedLists: *lists
    reference: { development: 83.27, test: 83.92 }
  - name: maxent-predicted-seeds
    label: two-step, imperfect chunking
    from: maxent-predicted
    seedLists: *lists
    reference: { development: 58.04, test: 60.19 }
  - name: maxent-perfect-seeds
    label: two-step, perfect chunking
    from: maxent-perfect
    seedLists: *lists
    reference: { development: 62.77, test: 65.36 }

  # Each first stage is the one that did best on its task in the thesis.
  - name: knn-all-stacked
    heading: Table 5.4. Classifier stacking
    label: one-step, all features
    from: knn-all-seeds
    stack: gold
    firstStage: knn-all
    timbl: -k7 -mJ -w1 -dIL
    reference: { development: 65.99, test: 70.22 }
  - name: knn-perfect-stacked
    label: two-step, perfect chunking
    from: knn-perfect-seeds
    stack: gold
    firstStage: knn-perfect-seeds
    timbl: -k7 -mO -w1 -dIL
    reference: { development: 67.69, test: 71.65 }

  - name: knn-all-rules
    heading: Tables 5.5 and 5.6. Post-processing
    label: one-step, all features
    from: knn-all
    rules: dutch
    errors: 5
    reference: { development: 69.26, test: 71.90 }
  - name: knn-perfect-rules
    label: two-step, perfect chunking
    from: knn-perfect-stacked
    rules: dutch
    reference:
      development: 72.74
      test: 76.30
      rules:
        1: [0.1178, 1.5551]
        2: [-5.9715, 0.5497]
        3: [-2.1732, -0.6969]
        4: [-0.0185, 0.2683]
        5: [-0.0075, 0.1223]
        6: [-0.0185, 0.0366]
        7: [0.2870, 3.3662]
        8: [0.1785, 4.2134]
        9: [0.0150, 0.3423]
        10: [-0.0335, 0.1087]
        11: [-1.0570, -0.9168]
        12: [-0.1216, 0.0490]

  # A control: the k-NN rows whose gaps may come from our subsets, with the subsets of the thesis's table 5.1.
  - name: own-one-step
    heading: Control. The thesis's own subsets
    label: one-step, selected features
    from: knn-one-step
    features:
      [
        word_*,
        pos_*,
        firstCap_FOCUS,
        suffix_FOCUS,
        prefix_FOCUS,
        allLowercase_L1,
        containsPunctuation_FOCUS,
        suffix_L1,
        suffix_R1,
        prefix_L2,
      ]
    reference: { development: 58.38, test: 60.03 }
  - name: own-one-step-seeds
    label: one-step, selected features, seed lists
    from: own-one-step
    seedLists: *lists
    timbl: -k3 -mJ -w0 -dID
    reference: { development: 62.50, test: 64.21 }
  - name: own-chunking
    label: only chunking
    from: knn-chunking
    features:
      [
        word_*,
        pos_*,
        firstCap_FOCUS,
        firstCap_L1,
        prefix_FOCUS,
        firstCap_R1,
        suffix_L1,
        suffix_FOCUS,
        allLowercase_L2,
      ]
    reference: { development: 87.31, test: 88.58 }
  - name: own-chunking-seeds
    label: only chunking, seed lists
    from: own-chunking
    seedLists: *lists
    timbl: -k3 -mO -w1 -dIL
    reference: { development: 84.67, test: 86.26 }
  - name: own-predicted
    label: imperfect chunking
    from: knn-predicted
    chunker: own-chunking
    features: [word_*, pos_*, suffix_FOCUS, prefix_FOCUS, wordLength_FOCUS, prefix_L1, prefix_L2]
    reference: { development: 54.52, test: 57.44 }
  - name: own-perfect-seeds
    label: perfect chunking, seed lists
    from: knn-perfect-seeds
    features: [word_*, pos_*, suffix_FOCUS, containsPunctuation_FOCUS, prefix_FOCUS, prefix_R1]
    reference: { development: 66.84, test: 70.13 }
  - name: own-perfect-stacked
    label: perfect chunking, stacking
    from: own-perfect-seeds
    stack: gold
    firstStage: own-perfect-seeds
    timbl: -k7 -mO -w1 -dIL
    reference: { development: 67.69, test: 71.65 }
  - name: own-perfect-rules
    label: perfect chunking, post-processing
    from: own-perfect-stacked
    rules: dutch
    reference: { development: 72.74, test: 76.30 }
