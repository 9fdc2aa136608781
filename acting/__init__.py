"""A performance: what the body does at each moment.

Nothing here has a thread, a clock, a model or a network, so the same calls give the same frames.
Times are counted in frames at `FPS`, from when the character was made.
"""
