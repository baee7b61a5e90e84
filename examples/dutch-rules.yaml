# The twelve post-processing rules for Dutch from appendix B of Bogers' 2004 thesis; `--rules dutch`.
# A run measures each and keeps those that help. docs/stages.md describes the format.
rules:
  # Three tags in a row whose types disagree take the type of the majority.
  - name: 1
    matchAny:
      - [{ tag: [B-$x, I-$x] }, { tag: I-$y, retype: $x }, { tag: I-$x }]
      - [{ tag: [B-$x, I-$x] }, { tag: I-$x }, { tag: I-$y, retype: $x }]
      - [{ tag: [B-$y, I-$y], retype: $x }, { tag: I-$x }, { tag: I-$x }]

  # A location alone between brackets is an organisation.
  - name: 2
    match:
      - word: '('
      - { tag: B-LOC, retype: ORG }
      - word: ')'

  # So is a location after an article.
  - name: 3
    match:
      - word: [de, het, een]
      - { tag: B-LOC, retype: ORG }

  # A name after a word for an organisation is one.
  - name: 4
    match:
      - word:
          [
            bedrijf,
            universiteit,
            rijksuniversiteit,
            organisatie,
            werkgroep,
            stichting,
            uitgever,
            krant,
            concern,
          ]
      - { tag: [B-LOC, B-PER], retype: ORG }

  # "minister van Defensie"
  - name: 5
    match:
      - word: minister
      - word: van
      - { tag: [B-LOC, B-MISC], retype: ORG }

  # "Centrum voor Levensvragen"
  - name: 6
    match:
      - word: [commissie, centrum]
      - {}
      - { tag: B-LOC, retype: ORG }

  # Two tags in a row whose types disagree take the type of the last (7), or else of the first (8).
  - name: 7
    group: pairs
    match:
      - { tag: B-$x, retype: $y }
      - tag: I-$y
  - name: 8
    group: pairs
    match:
      - tag: B-$x
      - { tag: I-$y, retype: $x }

  # A location after a title is a person.
  - name: 9
    match:
      - word: [minister, professor, president, premier, ex-president, dokter, dr., eerwaarde, meester]
      - { tag: B-LOC, retype: PER }

  # A person after a word that announces a place is a location.
  - name: 10
    match:
      - word: [in, uit, provincie, deelstaat, hoofdstad, regio]
      - { tag: B-PER, retype: LOC }

  # So is a person after an adjective such as "Nederlandse", which is tagged MISC.
  - name: 11
    match:
      - tag: B-MISC
      - { tag: B-PER, retype: LOC }

  # "Nederland of Spanje": the second name has the type of the first.
  - name: 12
    match:
      - tag: B-$x
      - { word: of, tag: O }
      - { tag: B-$y, retype: $x }
