"""Alignments of protein sequences: reading them, finding near-duplicates, and splitting them fairly."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .. import checks

ALPHABET = "ACDEFGHIKLMNPQRSTVWY-"
GAP = ALPHABET.index("-")
UNKNOWN = "BJOUXZ?"
"""Ambiguous and rare residues, which are read as gaps."""

NEAR = 0.8
"""Two sequences are near-duplicates if they agree at this share of the sites, or more."""

_CODES = {letter: code for code, letter in enumerate(ALPHABET)} | dict.fromkeys(UNKNOWN + ".", GAP)


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """`letters[row, site]` is a place in ALPHABET. Index it as that array, to pick rows or sites."""

    letters: np.ndarray
    names: np.ndarray

    def __post_init__(self) -> None:
        letters = checks.as_table(self.letters, "letters")
        if letters.dtype.kind not in "iu" or letters.min() < 0 or letters.max() > GAP:
            raise ValueError(f"letters must be whole numbers from 0 to {GAP}. For text, use Alignment.from_strings.")
        if np.shape(self.names) != (len(letters),):
            raise ValueError(f"There are {len(letters)} sequences and {np.size(self.names)} names. Give one each.")
        object.__setattr__(self, "letters", letters.astype(np.uint8))
        object.__setattr__(self, "names", np.asarray(self.names, dtype=str))

    @classmethod
    def from_strings(
        cls, sequences: Sequence[str], names: Sequence[str] | None = None, lower_case: str | None = None
    ) -> "Alignment":
        """Aligned sequences as text. `lower_case` is as for `read_alignment`."""
        if isinstance(sequences, str) or not len(sequences):
            raise ValueError('Pass a list of one or more sequences, such as ["MISL", "M-SI"].')
        names = [f"sequence {i + 1}" for i in range(len(sequences))] if names is None else names
        if len(names) != len(sequences):
            raise ValueError(f"There are {len(sequences)} sequences and {len(names)} names. Give one each.")
        rows = ["".join(row.split()).removesuffix("*").replace("~", ".") for row in sequences]
        for name, row in zip(names, rows, strict=True):
            if odd := re.search(r"[^A-Za-z.?-]", row):
                raise ValueError(
                    f"{name!r} has {odd[0]!r} at position {odd.start() + 1}, which is neither an amino acid nor a "
                    "gap. Remove it, or write X for an unknown residue."
                )
        rows = _without_insertions(rows, names, lower_case)
        return cls(np.array([[_CODES[letter] for letter in row] for row in rows], np.uint8), np.array(names))

    @classmethod
    def from_one_hot(cls, rows: np.ndarray) -> "Alignment":
        """The sequences in rows of a softmax layer, such as a model's samples."""
        letters = np.reshape(rows, (len(rows), -1, len(ALPHABET))).argmax(axis=2)
        return cls(letters, np.array([f"sequence {i + 1}" for i in range(len(rows))]))

    @property
    def sites(self) -> int:
        return self.letters.shape[1]

    def strings(self) -> list[str]:
        return ["".join(row) for row in np.array(list(ALPHABET))[self.letters]]

    def one_hot(self) -> np.ndarray:
        """Rows for `Softmax(sites, 21)`, in float32."""
        checks.fits_in_memory("A one-hot copy", 4 * self.letters.size * len(ALPHABET), "Use fewer sequences.")
        return np.eye(len(ALPHABET), dtype=np.float32)[self.letters].reshape(len(self), -1)

    def identity(self, other: "Alignment") -> np.ndarray:
        """The share of sites at which each sequence here (rows) agrees with each of `other` (columns). Gaps count."""
        if other.sites != self.sites:
            raise ValueError(f"The alignments have {self.sites} and {other.sites} sites. Align them together.")
        checks.fits_in_memory("Comparing every pair", 12 * len(self) * len(other), "Use fewer sequences.")
        same = np.zeros((len(self), len(other)), np.min_scalar_type(self.sites))
        for own, theirs in zip(self.letters.T.copy(), other.letters.T.copy(), strict=True):
            same += (own[:, None] == theirs).view(np.uint8)
        return same / self.sites

    @cached_property
    def _near(self) -> Any:
        """Which pairs are near-duplicates, as a sparse table."""
        from scipy.sparse import csr_array, vstack

        return vstack([csr_array(self[rows].identity(self) >= NEAR) for rows in checks.blocks(len(self), len(self))])

    @cached_property
    def weights(self) -> np.ndarray:
        """One over each sequence's number of near-duplicates, itself included."""
        return 1 / self._near.sum(axis=1)

    def split(self, held_out: float = 0.2, seed: int = 0) -> tuple["Alignment", "Alignment"]:
        """A training part and a part with at most the share `held_out`, such that no near-duplicates cross."""
        from scipy.sparse.csgraph import connected_components

        room = checks.number("held_out", held_out, below=1) * len(self)
        count, cluster = connected_components(self._near, directed=False)
        sizes, held = np.bincount(cluster), np.zeros(count, bool)
        for i in np.random.default_rng(checks.whole_number("seed", seed, least=0)).permutation(count):
            held[i] = sizes[i] <= room
            room -= held[i] * sizes[i]
        if not held.any():
            raise ValueError(
                f"The smallest cluster of near-duplicates has {sizes.min()} of the {len(self)} sequences, too many "
                "to hold out. Raise held_out, or add more varied sequences."
            )
        return self[~held[cluster]], self[held[cluster]]

    def __len__(self) -> int:
        return len(self.letters)

    def __getitem__(self, index: Any) -> "Alignment":
        rows, sites = index if isinstance(index, tuple) else (index, slice(None))
        rows, sites = np.atleast_1d(np.arange(len(self))[rows]), np.atleast_1d(np.arange(self.sites)[sites])
        return Alignment(self.letters[rows][:, sites], self.names[rows])

    def __repr__(self) -> str:
        return f"Alignment({len(self):,} sequences, {self.sites} sites)"


def read_alignment(path: str | os.PathLike[str], lower_case: str | None = None) -> Alignment:
    """Read aligned FASTA (A2M and A3M too) or Stockholm, gzipped or not. The contents say which it is.

    Lower-case letters are "insertions", which are dropped, or ordinary "residues". By default the file's layout
    decides, and an error asks if it cannot.
    """
    from Bio import SeqIO

    lines = [line.strip() for line in _text(Path(path)).splitlines()]
    if not any(lines):
        raise ValueError(f"{path} is empty. Check that the download or export finished.")
    first = next((i for i, line in enumerate(lines) if line.startswith((">", "# STOCKHOLM"))), None)
    if first is None or any(line[:1] not in "#;" for line in lines[:first]):
        raise ValueError(
            f"{path} does not begin as an alignment does: with '>name' (FASTA) or '# STOCKHOLM 1.0'. "
            "Remove any text above that line, or save the alignment as FASTA."
        )
    lines = lines[first:]
    try:
        if lines[0].startswith(">"):
            text = "\n".join(line for line in lines if line[:1] not in "#;")
            records = [(record.id, str(record.seq)) for record in SeqIO.parse(io.StringIO(text), "fasta")]
        else:
            records = _stockholm(lines)
        return Alignment.from_strings([row for _, row in records], [name for name, _ in records], lower_case)
    except ValueError as error:
        raise ValueError(f"In {path}: {error}") from None


def _text(path: Path) -> str:
    raw = path.read_bytes()
    try:
        raw = gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is a damaged or truncated gzip file. Copy it again.") from error
    encoding = "utf-16" if raw.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
    return raw.decode(encoding, errors="replace").replace("\ufeff", "").rstrip("\x1a")


def _stockholm(lines: list[str]) -> list[tuple[str, str]]:
    """The names and rows of a Stockholm file."""
    from Bio.AlignIO.StockholmIO import StockholmIterator

    body = [" ".join(line.split()) for line in lines if line and not line.startswith("#")]
    if "//" not in body:
        raise ValueError("the closing // is missing, so the file may be cut short. Copy it again, or add that line.")
    if body.index("//") != len(body) - 1:
        raise ValueError("there is more after the closing //. Keep one alignment in each file.")
    # Biopython would turn dots into dashes, and they may mark insertions. "~" is a gap that it leaves alone.
    rows = (f"{name} {row.replace('.', '~')}" for name, _, row in (line.partition(" ") for line in body[:-1]))
    reader = StockholmIterator(io.StringIO("\n".join(["# STOCKHOLM 1.0", *rows, "//"])))
    try:
        return [(record.id, str(record.seq)) for record in next(reader)]
    except StopIteration:
        raise ValueError("there are no sequences. Check that this is the right file.") from None
    except ValueError:  # its message names no sequence
        _of_one_length(list(reader.sequences.values()), list(reader.sequences))
        raise


def _without_insertions(rows: list[str], names: Sequence[str], lower_case: str | None) -> list[str]:
    """Rows of equal length, in capitals."""
    if lower_case is not None:
        checks.choice("lower_case", lower_case, ("insertions", "residues"))
    if lower_case == "residues" or not any(map(str.isupper, "".join(rows))):
        rows = [row.upper() for row in rows]
    if len(set(map(len, rows))) == 1:  # insertions, if any, are padded with gaps into columns of their own
        table = np.array([list(row) for row in rows], dtype="U1")
        lower, upper = np.char.islower(table).any(axis=0), np.char.isupper(table).any(axis=0)
        if not (lower & upper).any():
            padding = (table == ".").all(axis=0) & (table == "-").any()
            return _of_one_length(["".join(row) for row in table[:, ~lower & ~padding]], names)
        if lower_case is None:
            site = int((lower & upper).argmax())
            raise ValueError(
                f"Column {site + 1} holds both capitals and lower case, as in "
                f"{str(names[int(np.char.islower(table[:, site]).argmax())])!r}. Say what lower-case letters are: "
                'pass lower_case="residues" to keep them, or lower_case="insertions" to drop them.'
            )
    # Insertions are not padded (A3M). A dot may be padding or a gap: it is whichever makes the rows agree.
    dotted = [re.sub("[a-z]", "", row) for row in rows]
    plain = [row.replace(".", "") for row in dotted]
    return _of_one_length(min(dotted, plain, key=lambda rows: len(set(map(len, rows)))), names)


def _of_one_length(rows: list[str], names: Sequence[str]) -> list[str]:
    lengths = [len(row) for row in rows]
    usual = max(dict.fromkeys(lengths), key=lengths.count)
    for name, length in zip(names, lengths, strict=True):
        if length != usual or not length:
            against = f", but {str(names[lengths.index(usual)])!r} has {usual}" * (length != usual)
            raise ValueError(
                f"{str(name)!r} has {length} aligned positions{against}. Every row needs the same number, gaps "
                "included: check that the file is whole, and align the sequences if they are not aligned."
            )
    return rows
