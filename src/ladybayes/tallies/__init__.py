"""Per-class statistics that add and subtract, and the kernels that fill them."""
