"""Finding which way a bare mesh stands, and where its joints are."""
