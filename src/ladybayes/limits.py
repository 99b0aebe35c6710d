"""Sizes past which input is refused. Each is far above real use."""

MAX_CLASSES = 10_000
MAX_COLUMNS = 100_000  # of a file or frame; arrays and sparse matrices may be wider
MAX_CELL_BYTES = 10_000_000
