"""What every HTTP server shares: the guard, the limit on a request's size, start and stop."""
