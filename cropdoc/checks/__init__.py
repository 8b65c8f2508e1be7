"""What `cropdoc doctor` looks at. A check returns what it found, or raises a fault or a Caution."""


class Caution(Exception):
    """cropdoc works, but there is something that the operator should see to."""
