"""The seven JSON formats: reading, validating and writing them."""
