"""What every HTTP server shares: the guard, the limit on a request's size, start and stop.

On several cores a `supervisor` owns the port, and hands each connection to a `worker`. A request
that is for another of the `peers` goes there by a `relay`. All count what they hold in one `tally`.
"""
