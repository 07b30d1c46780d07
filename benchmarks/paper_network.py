"""The networks of Stavroulakis and Antes (1998): two logistic layers, taught by four cracks."""

from itertools import pairwise

import numpy as np
from scipy.special import expit

MOMENTUM, ENOUGH, MAX_EPOCHS, SEEDS = 0.95, 1e-4, 5000, 9


def activations(layers, inputs):
    values = [inputs]
    for weights in layers:
        values.append(expit(values[-1] @ weights[1:] + weights[0]))
    return values


def train(inputs, targets, width, rng):
    """Backpropagation with momentum. The rate grows while the error falls, and a rise is undone."""
    sizes = inputs.shape[1], width, width, 1
    layers = [rng.uniform(-1, 1, (a + 1, b)) / np.sqrt(a) * 3 for a, b in pairwise(sizes)]
    steps, rate = [0 * weights for weights in layers], 0.01
    for epoch in range(MAX_EPOCHS):
        values = activations(layers, inputs)
        miss = values[-1] - targets
        if (error := np.sum(miss**2)) < ENOUGH:
            return layers, epoch
        for i in (2, 1, 0):
            miss = miss * values[i + 1] * (1 - values[i + 1])
            gradient = np.vstack([miss.sum(axis=0), values[i].T @ miss])
            steps[i] = MOMENTUM * steps[i] - (1 - MOMENTUM) * rate * gradient
            miss = miss @ layers[i][1:].T
        trial = [weights + step for weights, step in zip(layers, steps, strict=True)]
        reached = np.sum((activations(trial, inputs)[-1] - targets) ** 2)
        if reached > 1.04 * error:
            steps, rate = [0 * step for step in steps], 0.7 * rate
        else:
            layers, rate = trial, rate * (1.05 if reached < error else 1)
    return layers, MAX_EPOCHS


def score(inputs, truth, width):
    """The median epochs, and the median of the mean error on the cracks between the taught ones."""
    scaled = (inputs - inputs[::2].min(axis=0)) / np.ptp(inputs[::2], axis=0)
    targets = (truth[:, None] - truth.min()) / np.ptp(truth)
    results = []
    for seed in range(SEEDS):
        layers, epochs = train(scaled[::2], targets[::2], width, np.random.default_rng(seed))
        found = truth.min() + np.ptp(truth) * activations(layers, scaled[1::2])[-1][:, 0]
        results.append((epochs, 100 * np.mean(abs(found / truth[1::2] - 1))))
    epochs, error = np.median(results, axis=0)
    return f"{epochs:.0f} / {error:.1f}%"
