"""Each notebook's first widget, moved with the mouse in a real JupyterLab."""

import pytest

from tools.lab import ROOT, up_to_first_widget

pytestmark = pytest.mark.browser

START = ROOT / "notebooks" / "00_start_here.ipynb"
OTHERS = sorted(set((ROOT / "notebooks").glob("*.ipynb")) - {START})


def test_every_control_of_the_playground_retrains_the_model(lab):
    moves = [
        ("Gibbs steps", 0.5, "CD-4"),
        ("Weight decay", 0.5, "λ = 0.0005"),
        ("Centering", "dd", "centering dd"),
        ("Hidden units", "Gaussian", "Gaussian hidden units"),
        ("Learning rate", 0.0, "η = 0.01"),
        ("Trainer", "PCD", "PCD-4"),
    ]
    with lab.open(START.name, up_to_first_widget(START)) as tab:
        tab.run_all()
        seen = [tab.picture()]
        for label, to, mention in moves:
            assert mention not in tab.caption()
            with tab.redrawn():
                tab.move(tab.control(label), to)
            assert tab.errors() == []
            assert mention in tab.caption()
            assert tab.picture() not in [None, *seen]
            seen.append(tab.picture())


@pytest.mark.parametrize("path", OTHERS, ids=lambda path: path.stem)
def test_a_control_changes_the_picture(lab, path):
    notebook = up_to_first_widget(path)
    if notebook is None:
        pytest.skip("This notebook has no widget.")
    with lab.open(path.name, notebook) as tab:
        tab.run_all()
        before = tab.picture()
        with tab.redrawn():
            tab.move(tab.control())
        assert tab.errors() == []
        assert tab.picture() != before
