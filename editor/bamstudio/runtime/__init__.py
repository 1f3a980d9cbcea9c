"""The engine is a state machine that takes events and clock moves. It has no threads and no wall clock."""
