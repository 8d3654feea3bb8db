"""The course as a static website, built from the stored outputs and needing no network."""
