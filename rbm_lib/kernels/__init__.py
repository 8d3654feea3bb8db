"""Compiled loops that compute what the array path computes, sooner. They import nothing from the core.

Tools       compiling (numba and its cache), structs (one pointer to many arrays), simd (vectors), threads, turns
Formulas    special, random, units
Products    dense, binary
Loops       gibbs, learning, training, walks, enumeration
"""


class Unavailable(RuntimeError):
    """A kernel cannot be built, as when numba has changed the private interfaces that the kernels use."""
