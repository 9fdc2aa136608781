"""Errands: going to things and people, sitting on seats, and moving things from hand to hand.

`wording` reads a cue as an `Errand`, and `running` plans it as a job on the character's `agenda`,
through `going`, `fetching` or `meeting`. Those choose where to stand (`approach`), and how to get
there (`legwork`, over the `ground`). The moves themselves are solved in `walking`, `sitting` and
`reaching`, which takes its stoop from `bending`.
"""
