"""The synthetic data set: bodies, their animations, and the files that hold them."""
