"""An interrupt stops every application's training, and what it then says is true."""

import numpy as np
import pytest
from zoo import assert_same

from rbm_lib import CD, RBM, Bernoulli, RBMTransformer, datasets, train
from rbm_lib.applications import autoencoders, classification, deep, proteins, ratings, topics
from rbm_lib.applications.alignments import Alignment

pytestmark = pytest.mark.filterwarnings("error")  # train's own advice is false here, and must not get through

BARS = datasets.bars_and_stripes(3)


def stop_at(update, visible=None):
    """Settings under which Ctrl-C comes once, at this update of a machine of this width."""
    pending = [KeyboardInterrupt]

    def monitor(run):
        if pending and run.update == update and visible in (None, run.model.visible.n):
            raise pending.pop()
        return 0

    return {"monitors": {"stop": monitor}, "record_every": 1, "kernels": False}


@pytest.mark.parametrize(
    "fit",
    [
        lambda **settings: ratings.fit(1 + 4 * BARS, hidden=2, **settings),
        lambda **settings: topics.fit(BARS, topics=2, **settings),
        lambda **settings: classification.fit(BARS, np.arange(16) % 2, hidden=2, **settings),
    ],
    ids=["ratings", "topics", "classification"],
)
def test_a_half_trained_model_is_not_passed_off_as_finished(fit):
    with pytest.warns(UserWarning, match="after update 3: the model is partly trained") as said:
        partly = fit(epochs=5, **stop_at(3))
    assert [warning.filename for warning in said] == [__file__]
    assert not np.array_equal(partly.rbm.weights, fit(epochs=5).rbm.weights)
    with pytest.warns(UserWarning, match="Pass the run to train"):  # train itself still says it
        train(RBM.for_data(BARS, Bernoulli(2)), BARS, updates=5, **stop_at(3))


def test_a_family_s_run_goes_on_as_the_warning_says():
    family = Alignment.from_strings(["ACD", "ACE", "WWW"])
    with pytest.warns(UserWarning, match=r"pass the run and WeightedSequences\(alignment\) to train"):
        run = proteins.fit(family, Bernoulli(2), updates=5, **stop_at(3))
    whole = proteins.fit(family, Bernoulli(2), updates=5)
    assert_same(train(run, proteins.WeightedSequences(family), updates=2).model, whole.model)


def test_a_stack_stops_at_the_layer_that_was_interrupted():
    with pytest.raises(KeyboardInterrupt, match=r"after update 3 of layer 2\."):
        autoencoders.pretrain(BARS, [Bernoulli(5), Bernoulli(4), Bernoulli(3)], epochs=5, **stop_at(3, visible=5))


@pytest.mark.parametrize("update", [0, 3])
def test_a_deep_machine_returns_a_run_that_goes_on_as_the_warning_says(update):
    start = deep.DBM.for_data(BARS, 3, 2)
    with pytest.warns(UserWarning, match=rf"after update {update}\. Pass the run to deep\.fit") as said:
        run = deep.fit(start, BARS, updates=5, **stop_at(update))
    assert (run.interrupted, run.update, [warning.filename for warning in said]) == (True, update, [__file__])
    assert_same(deep.fit(run, BARS, updates=5 - update).model, deep.fit(start, BARS, updates=5).model)


def test_the_estimator_says_that_it_holds_the_work_so_far():
    class Stopped(CD):
        def advance(self, model, chains, data_input, update, random):
            if update == 1:
                raise KeyboardInterrupt
            return super().advance(model, chains, data_input, update, random)

    estimator = RBMTransformer(2, sampler=Stopped())
    with pytest.raises(KeyboardInterrupt, match=r"after update 1\. The estimator holds"):
        estimator.fit(BARS)
    assert estimator.run_.update == 1
