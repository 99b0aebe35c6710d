"""Sizes past which input is refused. Each is far above real use."""

MAX_CLASSES = 10_000
MAX_COLUMNS = 100_000  # of a file or frame; arrays and sparse matrices may be wider
MAX_CELL_BYTES = 10_000_000

# A compressed file may expand to the larger of these. Tables shrink 3 to 30 times; bombs, 1,000.
MAX_EXPANSION = 200
MAX_BYTES_AT_ANY_EXPANSION = 100_000_000
