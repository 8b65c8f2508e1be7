from kg.errors import CropdocError


class StoreUnavailable(CropdocError):
    """Redis cannot be reached just now."""


class Busy(CropdocError):
    """As much work is waiting as can be done in good time."""
