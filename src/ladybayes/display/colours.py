"""Colours that stay apart for colour-blind readers: the palette of Okabe and Ito."""

AGAINST, FOR = "#0072b2", "#d55e00"
INK, MUTED, FAINT = "#1f2933", "#566270", "#dde2e7"

COLOURS = (AGAINST, FOR, "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#333333")
# More colours than these cannot be told apart, so shapes do the rest: 42 classes are all distinct.
_MARKERS = ("o", "^", "s", "D", "v", "P")


def colour(label: int) -> str:
    return COLOURS[label % len(COLOURS)]


def sides(label: int, n_classes: int) -> tuple[str, str]:
    """The colours of evidence for a class and against it. Of two classes, each keeps its own."""
    return (AGAINST, FOR) if (label, n_classes) == (0, 2) else (FOR, AGAINST)


def marker(label: int) -> str:
    return _MARKERS[label % len(_MARKERS)]
