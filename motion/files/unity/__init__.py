"""Unity's text .anim."""
