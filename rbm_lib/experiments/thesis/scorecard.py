"""The verdict on each claim of the thesis, as one table for the chapter and the docs."""

import os
from collections import Counter
from collections.abc import Sequence

from ..catalogue import stored
from ..definitions.thesis import FIGURES
from ..evidence import CAVEAT, FAILS, HOLDS, Verdict, judge
from .claims import CLAIMS


def verdicts(folder: str | os.PathLike[str] | None = None) -> list[Verdict]:
    """Judge every claim by the results that ship, or by those in a `folder` of your own."""
    results = {name: x for experiment in FIGURES for name, x in stored(experiment, folder).items()}
    return [judge(claim, results) for claim in CLAIMS]


def scorecard(judged: Sequence[Verdict]) -> str:
    """A Markdown table, and a line of totals."""
    lines = ["| Figure | The thesis states | Our test | Measured | Verdict |", "|---|---|---|---|---|"]
    for verdict in judged:
        claim, measured = verdict.claim, "; ".join(map(str, verdict.checks))
        outcome = f"**{verdict.outcome}**" + (f" ({', '.join(verdict.caveats)})" if verdict.caveats else "")
        lines.append(f"| {claim.source} | {claim.statement} | {claim.test} | {measured} | {outcome} |")
    count = Counter(verdict.outcome for verdict in judged)
    totals = "; ".join(f"{outcome}, {count[outcome]}" for outcome in (HOLDS, CAVEAT, FAILS))
    totals = f"Of {len(judged)} claims: {totals}."
    if thin := sum(verdict.is_provisional for verdict in judged):
        totals += f" The verdict is provisional for {thin} claims, which need more runs."
    return "\n".join([*lines, "", totals])
