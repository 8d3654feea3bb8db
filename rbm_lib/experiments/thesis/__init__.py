"""Chapter 6 of M. Bortoletto's 2021 thesis on training RBMs: how each run is made, and how each claim is tested.

The settings are in `definitions/thesis.py`.
"""
