import hashlib
import itertools
import shutil

import numpy as np
import pytest
import scipy.sparse
import scipy.stats

from rbm_lib import datasets


@pytest.fixture(scope="module")
def grey():
    return datasets.mnist(binarise=None)


@pytest.mark.parametrize("side", [1, 2, 3, 4])
def test_bars_and_stripes_is_what_a_search_of_all_images_finds(side):
    images = np.array(list(itertools.product([0, 1], repeat=side**2))).reshape(-1, side, side)
    horizontal = images[(images == images[:, :, :1]).all(axis=(1, 2))]
    vertical = images[(images == images[:, :1, :]).all(axis=(1, 2))]
    expected = np.concatenate([horizontal, vertical]).reshape(-1, side**2).astype(np.float64)
    np.testing.assert_array_equal(datasets.bars_and_stripes(side), expected, strict=True)


def test_shifting_bar_wraps_round():
    expected = np.array([[1.0, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1], [1, 0, 0, 1]])
    np.testing.assert_array_equal(datasets.shifting_bar(4, bar=2), expected, strict=True)
    np.testing.assert_array_equal(datasets.shifting_bar(np.int64(9)), np.eye(9))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (datasets.bars_and_stripes(3), (12 * np.log(1 / 16) + 4 * np.log(2 / 16)) / 16),
        (datasets.shifting_bar(9), -np.log(9)),
        ([[3, 0], [3, 0], [0, 3]], -scipy.stats.entropy([2, 1])),
        (scipy.sparse.eye(4, dtype=bool), -np.log(4)),
        ([[0.0], [-0.0]], 0.0),
    ],
)
def test_best_log_likelihood_is_minus_the_entropy(data, expected):
    assert datasets.best_log_likelihood(data) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("part", "rows", "checksum", "ones"),
    [
        ("train", 60_000, "741c988805d008ac6e4c904b69001ba184c24b2c540a4ef403f4c71b676cf757", 6_221_431),
        ("test", 10_000, "6d87418db22cc8025d05968bec9bd5c3932904b23485740db143a061a2c9d161", 1_052_359),
    ],
)
def test_mnist_pixels_are_the_originals(grey, part, rows, checksum, ones):
    levels, binary = getattr(grey, part), getattr(datasets.mnist(), part)
    assert levels.shape == binary.shape == (rows, 784)
    assert levels.dtype == binary.dtype == np.float32
    assert hashlib.sha256(np.rint(levels * 255).astype(np.uint8)).hexdigest() == checksum
    assert np.array_equal(binary, levels > 0.5)
    assert np.count_nonzero(binary) == ones


def test_mnist_labels_belong_to_their_images(grey):
    means = np.array([grey.train[grey.train_labels == digit].mean(axis=0) for digit in range(10)])
    nearest = (grey.test @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)
    assert (nearest == grey.test_labels).mean() > 0.8  # shuffled labels would give 0.1


def test_sampled_mnist_turns_a_pixel_on_with_its_grey_level(grey):
    sampled = datasets.mnist("sampled", seed=1).test
    levels = np.rint(grey.test * 255).astype(int).ravel()
    pixels, on = np.bincount(levels), np.bincount(levels, weights=sampled.ravel())
    p = np.arange(256) / 255
    assert (np.abs(on - pixels * p) <= 5 * np.sqrt(pixels * p * (1 - p))).all()  # exact for black and for white
    assert np.array_equal(sampled, datasets.mnist("sampled", seed=1).test)
    assert not np.array_equal(sampled, datasets.mnist("sampled", seed=2).test)


def test_photos_are_grey_levels():
    photos = datasets.photos()
    square = dict.fromkeys(["camera", "grass", "gravel", "brick"], (512, 512))
    assert {name: photo.shape for name, photo in photos.items()} == square | {
        "chelsea": (300, 451),
        "coffee": (400, 600),
    }
    assert all(0 <= photo.min() < 0.3 and 0.7 < photo.max() <= 1 for photo in photos.values())


def test_patches_are_standardised_with_the_training_statistics():
    patches, raw = datasets.photo_patches(6, 400), datasets.photo_patches(6, 400, standardise=False)
    assert (patches.train.shape, patches.test.shape) == ((400, 36), (100, 36))
    np.testing.assert_allclose(patches.train, scipy.stats.zscore(raw.train), atol=1e-12)
    np.testing.assert_allclose(patches.test, scipy.stats.zmap(raw.test, raw.train), atol=1e-12)
    np.testing.assert_allclose(patches.test * patches.std + patches.mean, raw.test * raw.std + raw.mean, atol=1e-12)
    assert not np.array_equal(patches.train, datasets.photo_patches(6, 400, seed=1).train)


def test_training_and_test_patches_share_no_pixel_even_across_seeds(tmp_path, monkeypatch):
    np.savez(tmp_path / "photos.npz", camera=np.arange(200 * 300).reshape(200, 300))  # each pixel holds its own index
    monkeypatch.setattr(datasets, "_FOLDER", tmp_path)
    options = {"test_count": 2000, "names": ["camera"], "standardise": False}
    train = np.rint(datasets.photo_patches(8, 2000, seed=0, **options).train * 255)
    test = np.rint(datasets.photo_patches(8, 2000, seed=1, **options).test * 255)
    assert np.intersect1d(train, test).size == 0
    square = (300 * np.arange(8)[:, None] + np.arange(8)).ravel()
    assert (train - train[:, :1] == square).all()
    assert (test - test[:, :1] == square).all()


def test_constant_pixels_standardise_to_zero(tmp_path, monkeypatch):
    np.savez(tmp_path / "photos.npz", camera=np.full((128, 128), 77, dtype=np.uint8))
    monkeypatch.setattr(datasets, "_FOLDER", tmp_path)
    np.testing.assert_allclose(datasets.photo_patches(4, 100, names=["camera"]).train, 0, atol=1e-12)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: datasets.bars_and_stripes(0), ValueError, "side must be at least 1"),
        (lambda: datasets.bars_and_stripes(2.5), TypeError, "side must be a whole number"),
        (lambda: datasets.bars_and_stripes(True), TypeError, "side must be a whole number"),
        (lambda: datasets.bars_and_stripes(18), ValueError, "17 or less"),
        (lambda: datasets.bars_and_stripes(10**12), ValueError, "17 or less"),
        (lambda: datasets.shifting_bar(4, bar=4), ValueError, "bar must be from 1 to 3"),
        (lambda: datasets.shifting_bar(10**6), ValueError, "1 GiB"),
        (lambda: datasets.best_log_likelihood([0, 1]), ValueError, "must be 2-D"),
        (lambda: datasets.best_log_likelihood(np.zeros((0, 3))), ValueError, "no rows"),
        (lambda: datasets.best_log_likelihood([[0, 1], [0]]), ValueError, "equal length"),
        (lambda: datasets.best_log_likelihood([[np.nan]]), ValueError, "NaN"),
        (lambda: datasets.best_log_likelihood(np.ma.masked_equal([[0, 9]], 9)), ValueError, "NaN.*column 1"),
        (lambda: datasets.best_log_likelihood([[0.3]]), ValueError, "binarise first"),
        (lambda: datasets.mnist(binarise=True), ValueError, '"threshold", "sampled" or None'),
        (lambda: datasets.mnist(seed=-1), ValueError, "seed must be at least 0"),
        (lambda: datasets.photo_patches(size=33), ValueError, "size must be from 1 to 32"),
        (lambda: datasets.photo_patches(count=10**9), ValueError, "Ask for fewer"),
        (lambda: datasets.photo_patches(names=["cat"]), ValueError, "chelsea"),
        (lambda: datasets.photo_patches(names="camera"), ValueError, "must be a list"),
    ],
)
def test_bad_arguments_are_explained(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_missing_file_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "_FOLDER", tmp_path)
    with pytest.raises(FileNotFoundError, match=r"missing.*git restore data/mnist\.npz"):
        datasets.mnist()


@pytest.mark.parametrize("damage", ["empty", "truncated", "one bit", "foreign", "pickled"])
def test_a_damaged_file_is_explained(tmp_path, monkeypatch, damage):
    path = tmp_path / "photos.npz"
    shutil.copyfile(datasets._FOLDER / path.name, path)
    monkeypatch.setattr(datasets, "_FOLDER", tmp_path)
    content = bytearray(path.read_bytes())
    if damage == "foreign":
        np.savez(path, other=np.zeros(3))
    elif damage == "pickled":
        np.savez(path, **dict.fromkeys(datasets.photos(), np.array([1], dtype=object)))
    else:
        content[len(content) // 2] ^= 1
        path.write_bytes(content[: {"empty": 0, "truncated": 1000, "one bit": None}[damage]])
    with pytest.raises(OSError, match=r"damaged.*git restore data/photos\.npz"):
        datasets.photos()
