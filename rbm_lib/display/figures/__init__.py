"""Figures that belong to one chapter, a module for each."""
