"""Alignments as people save them, and the bookkeeping of near-duplicates."""

import gzip

import numpy as np
import pytest

from rbm_lib import datasets
from rbm_lib.applications.alignments import Alignment, read_alignment

CLEAN = ["MISL-A", "MV-LWA", "-ISIWG"]
FASTA = ">a\nMISL-A\n>b\nMV-LWA\n>c\n-ISIWG\n"
STOCKHOLM = "# STOCKHOLM 1.0\n#=GF ID toy\na MIS..\nb MV-kk\nc -IS.g\n#=GC RF xxx..\n\na L-A\nb LWA\nc IWG\n//\n"
FORMS = {
    "clean": FASTA,
    "dots": FASTA.replace("-", "."),
    "dots and dashes": FASTA.replace("-", ".", 1),
    "a dot in each row, and an insertion": FASTA.replace("-", ".").replace("MV", "MkkV"),
    "unknown residues": FASTA.replace("-", "X"),
    "all lower case": FASTA.lower(),
    "wrapped, with descriptions": ">a first\nMIS\nL-A\n\n>b second\nMV- LW\nA \n>c\n-ISIWG",
    "windows": "\ufeff" + FASTA.replace("\n", "\r\n"),
    "old mac": FASTA.replace("\n", "\r"),
    "comments and stops": "; made by hand\n\n" + FASTA.replace("A\n", "A*\n"),
    "a2m": ">a\nMI..SL-A\n>b\nMVkx-LWA\n>c\n-I.gSIWG\n",
    "a2m padded with dashes": ">a\nMI--SL-A\n>b\nMVkx-LWA\n>c\n-I-gSIWG\n",
    "a2m with a column of padding alone": ">a\nMI..SL-A\n>b\nMVk.-LWA\n>c\n-I..SIWG\n",
    "a3m": ">a\nMISL-A\n>b\nMVkk-LWA\n>c\n-ISIgWG\n",
    "stockholm": STOCKHOLM,
    "stockholm with tabs and windows line ends": STOCKHOLM.replace("a ", "a\t").replace("\n", "\r\n"),
    "utf-16": FASTA.encode("utf-16"),
    "gzip": gzip.compress(STOCKHOLM.encode()),
}


@pytest.fixture
def read(tmp_path):
    def read(contents, **options):
        (tmp_path / "family.txt").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return read_alignment(tmp_path / "family.txt", **options)

    return read


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_one(read, form):
    alignment = read(FORMS[form])
    assert (alignment.strings(), alignment.names.tolist()) == (CLEAN, ["a", "b", "c"])


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (FASTA.replace("MISL-A", "MISLA"), "'a' has 5 aligned positions, but 'b' has 6"),
        (FASTA + ">d\n", "'d' has 0 aligned"),
        (STOCKHOLM.replace("b LWA", "b LW"), "'b' has 7 aligned"),
        (STOCKHOLM.replace("//", ""), "cut short"),
        (STOCKHOLM * 2, "one alignment in each file"),
        ("# STOCKHOLM 1.0\n//\n", "no sequences"),
        (FASTA.replace("MV", "M3"), "'b' has '3' at position 2"),
        (FASTA.replace("MV", "Mv"), "Column 2 .* 'b'.* lower_case="),
        ("", "is empty"),
        ("name,sequence\na,MISL\n", "does not begin as an alignment"),
        (FORMS["gzip"][:-9], "truncated"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, contents, message):
    with pytest.raises(ValueError, match=f"family.txt.*{message}"):
        read(contents)


def test_the_reader_can_say_what_lower_case_means(read):
    assert read(">a\nMkIS\n>b\nMVIs\n", lower_case="residues").strings() == ["MKIS", "MVIS"]
    assert read(">a\nMkIS\n>b\nMVIs\n", lower_case="insertions").strings() == ["MIS", "MVI"]


def test_one_hot_rows_and_indexing():
    alignment = Alignment.from_strings(CLEAN)
    assert np.flatnonzero(alignment.one_hot()[2])[:2].tolist() == [20, 21 + 7]
    assert Alignment.from_one_hot(alignment.one_hot()).strings() == CLEAN
    assert alignment[[2, 0], [0, 5]].strings() == ["-G", "MA"] and alignment[1].strings() == ["MV-LWA"]


def test_weights_count_neighbours_and_a_chain_of_them_is_never_cut():
    chain = Alignment.from_strings(["AAAAA", "AAAAC", "AAACC", "WWWWW"])
    np.testing.assert_allclose(chain.weights, [1 / 2, 1 / 3, 1 / 2, 1])
    assert {tuple(chain.split(0.5, seed)[1].strings()) for seed in range(8)} == {("WWWWW",)}
    with pytest.raises(ValueError, match="smallest cluster"):
        chain[:3].split(0.5)


def test_no_near_duplicates_cross_a_split_of_a_real_family():
    family = datasets.protein_family("proteases")
    whole = Alignment(family.letters, family.names)[:500]
    training, held_out = whole.split(0.2)
    assert whole.weights.min() < 0.2 and 90 <= len(held_out) <= 100
    assert sorted(training.strings() + held_out.strings()) == sorted(whole.strings())
    assert (training.letters[:, None] == held_out.letters).mean(axis=2).max() < 0.8


def test_the_shipped_families_are_distinct_and_line_up_with_their_structures():
    dhfr, proteases = datasets.protein_family("dhfr"), datasets.protein_family("proteases")
    for family, shape in [(dhfr, (4324, 158)), (proteases, (1429, 223))]:
        assert np.unique(family.letters, axis=0).shape == family.letters.shape == shape
        assert np.median(np.diag(family.distances, 1)) == pytest.approx(1.33, abs=0.02)  # a peptide bond
    assert Alignment(dhfr.letters, dhfr.names)[0].strings()[0].startswith("MISLIAALAVDRVIGMENAMPWNLPAD")
    site = {number: i for i, number in enumerate(proteases.residues)}
    triad = [site[number] for number in ("57", "102", "195")]
    assert Alignment(proteases.letters, proteases.names)[0, triad].strings() == ["HDS"]
    assert proteases.distances[site["42"], site["58"]] < 2.2  # a disulphide bridge
