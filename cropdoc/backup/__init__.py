"""One archive that holds a graph and the question log, whichever database they came from."""
