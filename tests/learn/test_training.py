"""Gradients, optimisers and the three trained networks."""

import json
from pathlib import Path

import numpy as np
import pytest

import educe
from educe.learn import learn
from educe.learn.training import Adam, LayerShape, TrainableNetwork

XOR = [(0, 0, "no"), (0, 1, "yes"), (1, 0, "yes"), (1, 1, "no")]


@pytest.mark.parametrize("last", ["softmax", "purelin"])
@pytest.mark.parametrize("hidden", ["relu", "tansig", "logsig", "purelin"])
def test_gradients_match_finite_differences(hidden, last):
    random = np.random.default_rng(0)
    shapes = [LayerShape(hidden, 4, (0,)), LayerShape(hidden, 3, (0, 1)), LayerShape(last, 3, (2, 0, 1))]
    trainee = TrainableNetwork(2, shapes, np.float64)
    trainee.randomise(random)
    inputs, targets = random.normal(size=(7, 2)), np.eye(3)[random.integers(3, size=7)]
    trainee.backpropagate(inputs, targets)
    start, slopes = trainee.parameters.copy(), []
    for step in np.eye(len(start)) * 1e-6:
        trainee.parameters[:] = start + step
        above = trainee.loss(inputs, targets)
        trainee.parameters[:] = start - step
        slopes.append((above - trainee.loss(inputs, targets)) / 2e-6)
    assert trainee.gradient == pytest.approx(slopes, abs=1e-7)


def test_adam_equals_its_textbook_form():
    trainee = TrainableNetwork(2, [LayerShape("purelin", 1, (0,))], np.float64)
    adam, (mean, square, wanted) = Adam(trainee, 0.01), np.zeros((3, 3))
    for step, gradient in enumerate(np.random.default_rng(0).normal(size=(20, 3)), 1):
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        wanted -= 0.01 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
        trainee.gradient[:] = gradient
        adam.step()
    assert trainee.parameters == pytest.approx(wanted)


@pytest.mark.parametrize(
    "options", [{}, {"optimizer": "gd"}, {"hidden": 4, "transfer": "tansig", "rate": 0.05, "skip": True}]
)
def test_a_hidden_layer_learns_exclusive_or(table, options):
    kb = learn("neural", table("p,q,y", XOR), holdout=0, **options).kb
    assert [kb.run({"p": p, "q": q})["y"].value for p, q, _ in XOR] == [False, True, True, False]


def test_a_perceptron_learns_and_but_not_exclusive_or(table):
    learned = learn("perceptron", table("p,q,y", [(p, q, p & q) for p, q, _ in XOR]), holdout=0)
    assert [learned.kb.run({"p": p, "q": q})["y"].value for p, q, _ in XOR] == [0, 0, 0, 1]
    assert "no plane" in str(learn("perceptron", table("p,q,y", XOR), holdout=0))


@pytest.mark.parametrize("options", [{}, {"rate": 0.1}])
def test_linear_reaches_least_squares(table, options):
    random = np.random.default_rng(1)
    x = (random.normal(size=(80, 3)) @ [[1, 900, 0], [0, 500, 0], [0, 0, 0.01]]).round(4)
    y = (x @ [2, -0.003, 40] + 7 + random.normal(size=80)).round(4)
    *slopes, constant = np.linalg.lstsq(np.column_stack([x, np.ones(80)]), y, rcond=None)[0]
    learned = learn("linear", table("p,q,r,y", np.column_stack([x, y]).tolist()), holdout=0, **options)
    assert float(learned.kb.run({"p": 5, "q": 1, "r": 2})["y"].value) == pytest.approx(
        np.dot(slopes, [5, 1, 2]) + constant
    )
    assert f"y ≈ {constant:.6g} + {slopes[0]:.6g} × p − {-slopes[1]:.6g} × q" in learned.text()


def test_a_network_learns_a_curve(table):
    rows = [(x / 50, round((x / 50) ** 2, 4)) for x in range(-150, 150)]
    learned = learn("neural", table("x,y", rows), holdout=0, epochs=120)
    assert float(learned.kb.run({"x": -2})["y"].value) == pytest.approx(4, abs=0.2)


def test_training_is_seeded_and_stops_early_on_noise(table):
    random = np.random.default_rng(0)
    path = table("p,q,y", [(*random.random(2).round(2), random.choice(["a", "b"])) for _ in range(300)])
    for name, seed in (("one", 1), ("same", 1), ("other", 2)):
        learn("neural", path, seed=seed, holdout=0, epochs=1000).save(f"{name}.kb")
    one, same, other = (json.loads(Path(f"{name}.json").read_text()) for name in ("one", "same", "other"))
    history = one["history"]
    assert one == same != other
    assert len(history["loss"]) < 200 and history["validation"][history["best"] - 1] == min(
        history["validation"]
    )


@pytest.mark.parametrize("method", ["linear", "neural"])
def test_a_rate_that_diverges_is_an_error(table, method):
    options = {"optimizer": "gd"} if method == "neural" else {}
    with pytest.raises(educe.Error, match="diverged"):
        learn(method, table("x,y", [(n, n * n) for n in range(30)]), rate=500, **options)


def test_an_including_file_may_derive_the_inputs(table):
    learn("linear", table("h,w,y", [(h, w, 3 * h + w + 1) for h in range(4) for w in range(3)])).save(
        "model.kb"
    )
    kb = educe.parse('include "model.kb". ask side: number "?". h = 2 * side. w = side + 1.')
    assert float(kb.run({"side": 5})["y"].value) == pytest.approx(37)
    assert kb.session().next_question().name == "side"
