"""How well a rig deforms: its faults, its score, and mending its weights."""
