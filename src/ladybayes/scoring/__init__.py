"""The scoring model, which is all that prediction needs, and its kernels."""
