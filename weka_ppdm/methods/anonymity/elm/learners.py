"""Extreme learning machines, and the vote of a bag of them."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats, Integers

LEARNERS = 7


@dataclass(frozen=True, eq=False)
class Machine:
    """One hidden layer of random sigmoids. Only the output weights are fitted, by least squares."""

    weights: Floats
    biases: Floats
    outputs: Floats
    labels: Integers

    @classmethod
    def trained(
        cls, points: Floats, labels: Integers, nodes: int, random: "np.random.Generator"
    ) -> "Machine":
        weights = random.uniform(-1, 1, (points.shape[1], nodes))
        biases = random.uniform(-1, 1, nodes)
        seen = np.unique(labels)
        outputs = np.linalg.pinv(_sigmoid(points @ weights + biases)) @ (labels[:, None] == seen)
        return cls(weights, biases, outputs, seen)

    def predict(self, points: Floats) -> Integers:
        scores = _sigmoid(points @ self.weights + self.biases) @ self.outputs
        return np.asarray(self.labels[scores.argmax(axis=1)])


def bagged(points: Floats, labels: Integers, random: "np.random.Generator") -> list[Machine]:
    """Machines of different sizes, each trained on a half-size bootstrap of the rows."""
    rows = (len(points) + 1) // 2
    # With as many nodes as rows a machine would fit any labels, and predict none.
    fewest = max(2, min(rows // 3, len(np.unique(labels)) + points.shape[1]))
    machines = []
    for nodes in range(fewest, fewest + LEARNERS):
        sample = random.integers(len(points), size=rows)
        machines.append(Machine.trained(points[sample], labels[sample], nodes, random))
    return machines


def vote(machines: list[Machine], points: Floats) -> tuple[Integers, Integers]:
    """Each row's commonest prediction, and its number of votes. The earlier machine wins a tie."""
    predictions = np.array([machine.predict(points) for machine in machines])
    votes = (predictions[:, None] == predictions).sum(axis=0)
    return predictions[votes.argmax(axis=0), np.arange(len(points))], votes.max(axis=0)


def _sigmoid(values: Floats) -> Floats:
    return np.asarray((1 + np.tanh(values / 2)) / 2)
