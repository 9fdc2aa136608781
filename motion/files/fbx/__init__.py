"""FBX, which is only read."""
