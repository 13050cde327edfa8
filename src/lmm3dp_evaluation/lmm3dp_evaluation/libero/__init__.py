"""The LIBERO benchmark, as an environment. Its simulator runs in a process of its own."""
