import tracemalloc
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array, csr_matrix, random_array
from scipy.special import logsumexp, softmax

from rbm_lib import CD, RBM, Softmax, datasets, train
from rbm_lib.applications import topics
from rbm_lib.applications.baselines import admixture_perplexity, unigram_perplexity
from rbm_lib.applications.sparse_rows import SparseRows

H = np.array(list(product([0, 1], repeat=3)))
DOCUMENTS = [(0, 0, 2, 1), (1,), (2, 2), ()]
COUNTS = np.array([np.bincount(np.array(words, int), minlength=3) for words in DOCUMENTS])


def random_model(words=3, n=3, scale=0.6):
    rng = np.random.default_rng(0)
    W = rng.normal(0, scale, (words, n))
    rbm = RBM.from_arrays(W, rng.normal(0, 0.5, words), rng.normal(0, scale / 3, n), Softmax(1, words))
    return topics.TopicModel(rbm, np.array(["cat", "dog", "Ému"] if words == 3 else range(words), dtype=str))


def minus_energies(rbm, length):
    """−E for every sequence of words (one axis a word) and every h (the last axis)."""
    table = np.zeros((3,) * length + (len(H),))
    for words in product(range(3), repeat=length):
        table[words] = sum(rbm.visible.bias[i] + H @ (rbm.hidden.bias + rbm.weights[i]) for i in words)
    return table


def log_probabilities(rbm):
    tables = [minus_energies(rbm, len(words)) for words in DOCUMENTS]
    return np.array([logsumexp(t[words]) - logsumexp(t) for t, words in zip(tables, DOCUMENTS, strict=True)])


def test_conditionals_and_probabilities_match_enumeration():
    model = random_model()
    hidden = [softmax(minus_energies(model.rbm, len(words))[words]) @ H for words in DOCUMENTS]
    assert np.allclose(model.hidden_mean(COUNTS), hidden)
    second_word = softmax(logsumexp(minus_energies(model.rbm, 3), axis=(0, 2)), axis=0)
    assert np.allclose(model.rbm.visible_mean(H), second_word.T)
    assert np.allclose(model.log_z([5, 0, 2]), [logsumexp(minus_energies(model.rbm, D)) for D in (5, 0, 2)])
    assert np.allclose(model.log_probability(COUNTS), log_probabilities(model.rbm))
    assert model.perplexity(COUNTS) == pytest.approx(np.exp(-log_probabilities(model.rbm).sum() / 7))


def test_a_long_chain_gives_the_gradient_of_the_enumerated_likelihood():
    rbm, many = random_model().rbm, SparseRows(csr_array(np.tile(COUNTS, (2500, 1))))
    step = train(
        rbm, many, gradient=topics.gradient, sampler=CD(12), learning_rate=1, batch_size=10_000, updates=1
    ).step
    for name, x in rbm.arrays().items():
        nudges = 1e-6 * np.eye(x.size).reshape(-1, *x.shape)
        moved = np.array([log_probabilities(rbm.replace({name: x + nudge})).mean() for nudge in nudges])
        exact = (moved - log_probabilities(rbm).mean()) / 1e-6
        assert abs(exact).max() > 0.05 and np.allclose(step[name].ravel(), exact, atol=0.02), name


@pytest.mark.parametrize("n", [1, 7])
def test_the_exact_z_holds_for_long_documents(n):
    model, lengths = random_model(30, n, scale=2), np.array([0, 1, 40, 5000])
    W, b, c = model.rbm.arrays().values()
    h = np.array(list(product([0, 1], repeat=n)))
    assert np.allclose(
        model.log_z(lengths), logsumexp(np.outer(lengths, h @ c + logsumexp(b + h @ W.T, axis=1)), axis=1)
    )


@pytest.mark.parametrize("seed", range(3))
def test_annealing_in_length_matches_enumeration(seed):
    model, lengths = random_model(40, 16, scale=0.3), np.array([300, 0, 1, 7, 50, 7])
    assert np.allclose(model.estimate_log_z(lengths, seed=seed), model.log_z(lengths), rtol=0, atol=0.25)
    assert model.estimate_log_z([0]) == pytest.approx(16 * np.log(2))


@pytest.mark.parametrize("non_negative", [True, False])
def test_it_finds_planted_topics(non_negative):
    rng = np.random.default_rng(0)
    p = np.repeat([[0.32, 0.04 / 3], [0.04 / 3, 0.32]], 3, axis=1)
    counts = rng.multinomial(rng.integers(0, 9, 600), p[rng.integers(0, 2, 600)])
    model = topics.fit(counts[:400], list("abcxyz"), topics=2, non_negative=non_negative, learning_rate=0.1, epochs=50)
    assert model.perplexity(counts[400:]) < 0.8 * unigram_perplexity(counts[:400], counts[400:])
    assert all(set(words) in (set("abc"), set("xyz")) for words in model.top_words(3))
    assert (model.rbm.weights >= 0).all() == non_negative


def test_text_is_counted_and_text_without_known_words_gets_a_message():
    model = random_model()
    assert model.count("The CAT's dog-dog, éMU2 and cats").tolist() == [1, 2, 1]
    assert np.allclose(model.read("dog, zebra"), model.hidden_mean([[0, 1, 0]])[0])
    for text, message in [("", "text is empty"), (" \n", "text is empty"), ("zebra 猫 <b>", "among the model's 3")]:
        with pytest.raises(ValueError, match=message):
            model.read(text)


def test_an_empty_document_is_no_evidence():
    model = random_model()
    assert (model.hidden_mean([[0, 0, 0]]) == 0.5).all()
    assert model.perplexity(COUNTS) == pytest.approx(model.perplexity(COUNTS[:3]))
    assert np.isfinite(topics.fit(COUNTS, topics=2, batch_size=1, epochs=2).perplexity(COUNTS))


def test_memory_follows_the_words_and_not_the_size_of_the_table():
    table = random_array((10_000, 2000), density=0.001, format="csr", rng=0).ceil()
    tracemalloc.start()
    topics.fit(table, topics=2, epochs=1).perplexity(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000 * 2000 / 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: topics.fit(COUNTS / 3), "plain word counts"),
        (lambda: topics.fit(-COUNTS), "negative"),
        (lambda: topics.fit(0 * COUNTS), "not empty"),
        (lambda: topics.fit(COUNTS, topics=0), "topics must be"),
        (lambda: random_model().perplexity(0 * COUNTS), "counts has none"),
        (lambda: random_model().perplexity(COUNTS, log_z=1.0), "one entry for each document"),
        (lambda: unigram_perplexity(COUNTS, 0 * COUNTS), "has none"),
        (lambda: topics.fit(COUNTS, centering="dd"), "does not support centering"),
        (lambda: random_model().log_z([-1]), "0 or more"),
        (lambda: random_model(n=25).perplexity(COUNTS), "estimate_log_z"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_saved_model_reads_the_same(tmp_path):
    model = random_model()
    model.save(tmp_path / "model.npz")
    assert np.array_equal(topics.load(tmp_path / "model.npz").read("ému cat"), model.read("ému cat"))


def test_reading_word_by_word_is_exact_for_lda_on_two_words():
    table, prior = np.random.default_rng(0).dirichlet(np.ones(3), 2), 0.3
    pairs = (prior**2 + prior * np.eye(2)) / (2 * prior * (2 * prior + 1))  # the Dirichlet's second moments
    p = table.T @ pairs @ table
    expected = (p[0, 2] * p[1, 1] * table[:, 0].mean()) ** (-1 / 5)
    assert admixture_perplexity(table, prior, [[1, 0, 1], [0, 0, 0], [0, 2, 0], [1, 0, 0]]) == pytest.approx(expected)


def test_the_newsgroups_counts():
    posts = datasets.newsgroups()
    assert (posts.train.shape, posts.test.shape) == ((11_293, 2000), (7528, 2000))
    assert unigram_perplexity(posts.train, posts.test) == pytest.approx(1271, abs=0.5)
    for counts, labels in [(posts.train, posts.train_labels), (posts.test, posts.test_labels)]:
        uses = np.bincount(labels, counts[:, posts.words == "hockey"].sum(axis=1))
        assert posts.groups[uses.argmax()] == "rec.sport.hockey"


def test_the_lengths_of_a_sparse_matrix_serve_although_they_come_as_a_column():
    model, counts = random_model(), csr_matrix(COUNTS)  # what scikit-learn's CountVectorizer gives
    found = model.log_probability(counts, model.log_z(counts.sum(axis=1)))
    np.testing.assert_allclose(found, log_probabilities(model.rbm), atol=1e-12, strict=True)


@pytest.mark.parametrize(("counts", "message"), [(0 * COUNTS, "average over words"), (COUNTS / 2, "fractions")])
def test_the_admixture_refuses_what_the_topic_model_refuses(counts, message):
    for score in (random_model().perplexity, lambda x: admixture_perplexity(np.full((2, 3), 1 / 3), 0.1, x)):
        with pytest.raises(ValueError, match=message):
            score(counts)
