"""The talk layer: from words to strokes of the hands, and accents of the head and chest.

`stress` finds the words that matter, `meanings` what they allow the hands to say, `phrases` plans
the strokes, and `hands` turns those into movement between the poses in `forms`. `head` has what the
head and the brows do. `spelling` and `phones` give the words the sounds that the face shows.
"""
