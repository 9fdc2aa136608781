"""The lines that `acting.py` performs. They are model-written."""

ENGLISH = [
    "The bridge went down in the spring flood, and nobody has had the money to build it again.",
    "I sell rope, nails, lamp oil, and salt. If you want anything finer, try the city.",
    "Who told you that I was here? I paid good silver to be forgotten.",
    "It was enormous, bigger than this house, and it came up out of the lake without a sound.",
    "My grandmother planted those trees. She said that they would outlive the king, and they did.",
    "You can take the mountain road, but the river is quicker. Either way you will need a guide.",
    "Never wave that sword at me again. I have buried better men than you.",
    "Thanks to you, my brother is dead, and you walk in here asking for a room.",
    "The reactor has been running at ninety percent since Tuesday, and so the lights flicker.",
    "Listen carefully. The guards change at midnight, and for three minutes the gate is empty.",
    "We tried everything: prayers, poison, even a bard. The rats are still in the cellar.",
    "That is a fair price for a horse, though I would not call this animal a horse.",
    "When I was young the market ran from the harbour to the old wall, and you could buy anything "
    "there. Spices, parrots, stolen bells. Then the tolls came, and the ships went south. Now "
    "there are six stalls, and four of them sell turnips. I keep mine open out of spite.",
    "The ticket is valid until Friday, so come back with a photograph and some patience.",
    "Have you ever seen a star fall into the sea? It hisses for a week.",
]
OTHERS = [
    "El camino del norte está cerrado, pero conozco a un barquero que cruza el río por la noche.",
    "Die Mühle steht seit dem Winter still, und niemand weiß, wohin der Müller gegangen ist.",
    "Мы ждали корабль три недели, но он так и не пришёл. Теперь придётся идти пешком.",
    "山の向こうに小さな村があります。そこの井戸の水は、とても冷たくておいしいですよ。",
    "यह रास्ता जंगल से होकर जाता है। रात में वहाँ अकेले मत जाना, बहुत खतरा है।",
]
LINES = ENGLISH + OTHERS
"""These have no cues."""

THINGS = {"player": (1.0, 1.6, 2.0), "gate": (-3.0, 1.5, 3.0)}
CUED = [
    "[gesture: wave] Good morning to you. The bridge went down in the spring flood, and "
    "[gesture: shrug] nobody has had the money to build it again.",
    "Listen carefully. The guards change at midnight, and for three minutes [gesture: point at "
    "gate] the gate is empty. [mood: proud] I counted them myself.",
    "My grandmother planted those trees. [mood: sad] She said that they would outlive the king, "
    "and [gesture: hand on heart] I promise you that they did.",
    "[gesture: scratch head] You can take the mountain road, but the river is quicker. Either "
    "way [gesture: nod] you will need a guide.",
    "We tried everything: prayers, poison, even a bard. [gesture: laugh] The rats are still in "
    "the cellar, and the bard is too.",
]
"""With a cue or two each."""
