"""People's blind choices between two clips: asking for them, keeping them, and ranking by them."""
