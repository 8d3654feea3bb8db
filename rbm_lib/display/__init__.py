"""What the notebooks show: figures, live widgets and exercise checks.

Importing this package gives Matplotlib the course's style.
"""

from rbm_lib.display import plots, style
from rbm_lib.display.canvas import figure
from rbm_lib.display.controls import Choice, Slider, Subset, Text, Toggle
from rbm_lib.display.exercises import Answer, Exercise
from rbm_lib.display.widgets import live

__all__ = [
    "Answer",
    "Choice",
    "Exercise",
    "Slider",
    "Subset",
    "Text",
    "Toggle",
    "figure",
    "live",
    "plots",
    "style",
]

style.apply()
