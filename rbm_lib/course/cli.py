"""The `rbm` command. Each subcommand has a function that adds its options, and one that does the work."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import __version__
from ..backends import BACKENDS
from ..support import checks
from . import figures, lab
from .record import RecordError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, by default on `sys.argv`, and return its exit status."""
    parser = argparse.ArgumentParser(prog="rbm", description="A course on restricted Boltzmann machines.")
    parser.add_argument("--version", action="version", version=f"rbm_lib {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    _add_lab(commands)
    _add_figures(commands)
    _add_reproduce(commands)
    _add_scorecard(commands)
    _add_assignments(commands)
    _add_slides(commands)
    options = parser.parse_args(arguments)
    try:
        options.command(options)
    except (ValueError, LookupError, OSError, RuntimeError, MemoryError) as error:
        print(f"rbm: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        advice = " The same command goes on from the last finished run." * (options.command is _reproduce)
        print(f"rbm: interrupted.{advice}", file=sys.stderr)
        return 130
    return 0


def _add_chapters(parser: Any, about: str = "as in 4 5, 4-6 or A (default: all)") -> None:
    parser.add_argument("--chapters", nargs="+", action="extend", metavar="N", help=about)


def _add_lab(commands: Any) -> None:
    about = "Copy the notebooks to a folder and open them in JupyterLab. Files that you have edited are kept."
    parser = commands.add_parser("lab", help="copy the notebooks out and open them", description=about)
    parser.set_defaults(command=_lab)
    add = parser.add_argument
    add("folder", nargs="?", default="rbm-course", metavar="DIR", help="where they go (default: ./rbm-course)")
    add("--student", action="store_true", help="leave the solutions out; the folder remembers it")
    _add_chapters(parser, "only these, or add them: 4 5, 4-6, A, projects, all")
    add("--copy-only", action="store_true", help="do not start JupyterLab")
    add("--port", type=int, help="JupyterLab's port")
    for flag, text in {"--no-browser": "only print the address", "--allow-root": "let JupyterLab run as root"}.items():
        add(flag, dest="flags", action="append_const", const=flag, default=[], help=text)


def _lab(options: argparse.Namespace) -> None:
    folder = Path(options.folder).expanduser().resolve()
    try:
        print(lab.report(folder, lab.copy_course(folder, options.student, options.chapters)))
    except RecordError as error:
        if options.copy_only:
            raise
        print(f"rbm: {error}", file=sys.stderr)  # the reader can still get at their work
    if not options.copy_only:
        lab.open_lab(folder, options.flags + ([] if options.port is None else [f"--port={options.port}"]))


def _add_figures(commands: Any) -> None:
    about = "Run chapters, and save their figures as vector files, each chapter's in a new folder with an index."
    parser = commands.add_parser("figures", help="save the figures as SVG or PDF", description=about)
    parser.set_defaults(command=_figures)
    add = parser.add_argument
    add("folder", metavar="DIR", help="where they go")
    _add_chapters(parser)
    add("--format", choices=["svg", "pdf"], type=str.lower, default="svg", help="(default: svg)")


def _figures(options: argparse.Namespace) -> None:
    for line in figures.export(Path(options.folder).expanduser(), options.chapters, options.format):
        print(line, flush=True)


def _add_reproduce(commands: Any) -> None:
    about = "Run the course's experiments. Each finished run is stored, so the same command resumes a stopped sweep."
    parser = commands.add_parser("reproduce", help="run the course's experiments", description=about)
    parser.set_defaults(command=_reproduce)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="experiments, or single recipes (default: all)")
    add("--list", action="store_true", help="list the experiments and their recipes, and run nothing")
    add("--scale", choices=["quick", "full"], default="quick", help="full can take hours (default: quick)")
    add("--out", default="results", metavar="FOLDER", help="where results go (default: ./results)")
    add("--backend", choices=BACKENDS, default="numpy", help="where the arrays live (default: numpy)")
    add("--jobs", type=int, default=1, metavar="N", help="runs at a time, on one core each (default: 1)")
    add("--dask", metavar="ADDRESS", help="send the runs to the Dask scheduler at this address")
    add("--seeds", type=int, metavar="N", help="run this many seeds of each recipe (default: its own number)")
    add("--cut", type=_setting, action="append", metavar="SETTING=VALUE", help="replace a setting, as in epochs=5")
    add("--accept", action="store_true", help="run nothing, and declare that changed code gives the stored results")


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"write a setting and its value, as in epochs=5, not {text!r}")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def _reproduce(options: argparse.Namespace) -> None:
    from tqdm import tqdm

    from ..experiments import Experiment, accept, catalogue, sweep
    from ..experiments.recipes import distinct

    known = catalogue()
    singles = {r.name: Experiment(r.name, str(r.settings_at("full")), [r]) for r in distinct([*known.values()])}
    for name in options.names:
        if name not in singles:
            checks.choice("experiment", name, known)
    chosen = [(singles | known)[name] for name in options.names or known]
    if options.list:
        for experiment in chosen:
            print(f"{experiment.name}: {experiment.summary}\n    {' '.join(r.name for r in experiment.recipes)}")
        return
    if options.accept:
        files = {name for experiment in chosen for name in accept(experiment, options.out, options.scale)}
        print(*(f"{name}: accepted" for name in sorted(files)), sep="\n")
        return

    def report(line: str) -> None:
        tqdm.write(line)  # above any bar
        sys.stdout.flush()  # so that a log is whole even after a kill

    how = {name: getattr(options, name) for name in ("backend", "jobs", "dask", "seeds")}
    results = sweep(distinct(chosen), options.out, options.scale, cut=dict(options.cut or ()), report=report, **how)
    for name, result in results.items():
        state = result.shortfall or f"complete, {len(result.runs)} seed{'s' * (len(result.runs) != 1)}"
        print(f"{name}: {state}; {result.backend}; {result.cpu_seconds.sum():,.1f} CPU seconds")
        for key, value in result.runs[0].items():
            if not value.ndim and value.dtype.kind == "f":
                print(f"    {key} = {result[key].mean():.6g}")
    print(f"The {options.scale}-scale results are in {options.out}.")


def _add_scorecard(commands: Any) -> None:
    about = "Print the verdict on each claim of the thesis that chapter 12 reruns, as a Markdown table."
    parser = commands.add_parser("scorecard", help="judge the thesis's claims", description=about)
    parser.set_defaults(command=_scorecard)
    parser.add_argument("folder", nargs="?", help="full-scale results of your own (default: those that ship)")
    parser.add_argument("--first", action="store_true", help="use the tests that were fixed before the runs")


def _scorecard(options: argparse.Namespace) -> None:
    from ..experiments.thesis.scorecard import findings, scorecard, table, verdicts

    text = scorecard(verdicts(options.folder)) if options.first else table(findings(options.folder))
    sys.stdout.flush()
    sys.stdout.buffer.write(f"{text}\n".encode())  # a pipe's own encoding may lack ± and ✗


def _add_assignments(commands: Any) -> None:
    about = "Set up a folder for nbgrader, with the six graded assignments. Files that are already there are kept."
    parser = commands.add_parser("assignments", help="set up the graded assignments", description=about)
    parser.set_defaults(command=_assignments)
    parser.add_argument("folder", metavar="DIR", help="where they go, with their solutions")
    parser.add_argument("--seed", help="a number or some words, which set the problems' numbers (default: random)")


def _assignments(options: argparse.Namespace) -> None:
    from .assignments import set_up

    print(set_up(Path(options.folder).expanduser().resolve(), options.seed))


def _add_slides(commands: Any) -> None:
    about = "Make a deck of slides from each chapter's tagged cells. The decks need no network."
    parser = commands.add_parser("slides", help="make the chapters' slides", description=about)
    parser.set_defaults(command=_slides)
    add = parser.add_argument
    add("folder", nargs="?", default="rbm-slides", metavar="DIR", help="where they go (default: ./rbm-slides)")
    _add_chapters(parser)
    add("--notebooks", metavar="FOLDER", help="use your own edited notebooks in this folder")


def _slides(options: argparse.Namespace) -> None:
    from . import slides

    folder = Path(options.folder).expanduser().resolve()
    decks = slides.build(folder, options.chapters, options.notebooks and Path(options.notebooks).expanduser())
    print(f"Decks made: {len(decks)}. Open {folder / 'index.html'}")
