"""How a single number, such as -9999, has a bin to itself among `Bins`."""


def just_below(code: float) -> float:
    """The lower edge of a special code's bin: near it, yet apart in any database's arithmetic."""
    return code - 1e-12 * max(abs(code), 1.0)
