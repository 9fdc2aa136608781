"""The standard humanoid: its bones, proportions, flesh, joints and their limits."""
