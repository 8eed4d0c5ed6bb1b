"""A domain-adversarial network, small enough for NumPy."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import softmax

from tlcore.methods.remedies.base import Adaptation, Affine, MappingRemedy, Rows
from tlcore.methods.shared.linear import Logistic
from tlcore.methods.steps import with_settings
from tlcore.parameters import Parameter

BATCH = 64  # labelled rows, and as many of the target's
LEAST_BATCHES = 12  # in an epoch, so that a small data set is learned in as many epochs as a large one
MOMENTUM = 0.5  # more makes the two players overshoot each other
DECAY = 1e-4  # of the weights


class Network(NamedTuple):
    """Four layers. Each is inputs x outputs, with a last row of biases."""

    features: np.ndarray
    labels: np.ndarray
    domain_hidden: np.ndarray
    domains: np.ndarray


def gradients(
    network: Network, labelled: np.ndarray, codes: np.ndarray, target: np.ndarray, reversal: float
) -> tuple[Network, np.ndarray]:
    """Give one batch's gradients; and its label loss, domain loss and domain accuracy.

    The features get the domain loss's gradient reversed: they learn to make the domain classifier fail.
    """
    X = np.vstack([labelled, target])
    in_target = np.repeat([0, 1], [len(labelled), len(target)])
    features = np.maximum(_forward(network.features, X), 0)
    hidden = np.maximum(_forward(network.domain_hidden, features), 0)
    domain_logits = _forward(network.domains, hidden)
    label_loss, label_errors = _cross_entropy(_forward(network.labels, features[: len(codes)]), codes)
    domain_loss, domain_errors = _cross_entropy(domain_logits, in_target)

    hidden_errors = domain_errors @ network.domains[:-1].T * (hidden > 0)
    feature_errors = -reversal * hidden_errors @ network.domain_hidden[:-1].T
    feature_errors[: len(codes)] += label_errors @ network.labels[:-1].T
    slopes = Network(
        _slope(X, feature_errors * (features > 0)),
        _slope(features[: len(codes)], label_errors),
        _slope(features, hidden_errors),
        _slope(hidden, domain_errors),
    )
    return slopes, np.array([label_loss, domain_loss, np.mean(domain_logits.argmax(axis=1) == in_target)])


def _forward(layer: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    return inputs @ layer[:-1] + layer[-1]


def _slope(inputs: np.ndarray, errors: np.ndarray) -> np.ndarray:
    return np.vstack([inputs.T @ errors, errors.sum(axis=0)])


def _cross_entropy(logits: np.ndarray, codes: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean loss, and its gradient in the logits."""
    errors = softmax(logits, axis=1)
    right = (np.arange(len(codes)), codes)
    loss = -np.log(errors[right] + 1e-300).mean()
    errors[right] -= 1
    return loss, errors / len(codes)


@with_settings
class DANN(MappingRemedy):
    """Learns features that tell the classes apart, but not the domains (Ganin and others, 2016).

    The objective is the label loss. The sources are pooled, and the mapped rows are the hidden layer.
    """

    PARAMETERS: ClassVar = {
        "reversal": Parameter(
            "λ · gradient reversal",
            "How hard the features work against the domain classifier. At 0 this is a plain network.",
            float,
            0,
            10,
            0.1,
        ),
        "epochs": Parameter("Epochs", "Passes over the labelled rows.", int, 1, 1000),
        "hidden_units": Parameter("Hidden units", "How many features the network learns.", int, 2, 512),
        "learning_rate": Parameter("Learning rate", "The size of the first steps.", float, 1e-4, 2, 0.05),
    }
    reversal: float = 1.0
    epochs: int = 40
    hidden_units: int = 32
    learning_rate: float = 0.5

    def _adapt(self, rows: Rows, random: np.random.RandomState) -> Iterator[Adaptation]:
        labelled, codes = rows.labelled()
        centre = labelled.mean(axis=0)
        unit = np.sqrt(np.vstack([labelled, rows.target]).var(axis=0).mean()) or 1.0
        labelled = (labelled - centre) / unit
        target = (rows.target - centre) / unit
        units = self.hidden_units
        shapes = [(labelled.shape[1], units), (units, rows.n_classes), (units, units), (units, 2)]
        network = Network(*(random.normal(0, inputs**-0.5, (inputs + 1, out)) for inputs, out in shapes))
        velocities = [np.zeros_like(layer) for layer in network]
        batches = max(len(codes) // BATCH, LEAST_BATCHES)
        for epoch in range(1, self.epochs + 1):
            # The paper's schedules: the reversal starts weak, while the domain classifier is still noise.
            done = (epoch - 1) / self.epochs
            reversal = self.reversal * np.tanh(5 * done)
            rate = self.learning_rate / (1 + 10 * done) ** 0.75
            totals = np.zeros(3)
            for own, other in zip(*(_deal(len(X), batches, random) for X in (labelled, target)), strict=True):
                slopes, measures = gradients(network, labelled[own], codes[own], target[other], reversal)
                for layer, slope, velocity in zip(network, slopes, velocities, strict=True):
                    velocity *= MOMENTUM
                    velocity += slope / max(1.0, np.linalg.norm(slope)) + DECAY * layer
                    layer -= rate * velocity
                totals += measures / batches
            weights = network.features[:-1] / unit
            hidden_layer = Affine(weights, network.features[-1] - centre @ weights, rectified=True)
            yield Adaptation(
                mapped_sources=hidden_layer(rows.sources),
                target_maps=(hidden_layer,),
                classifier=Logistic(network.labels[:-1].T.copy(), network.labels[-1].copy()),
                iteration=epoch,
                progress=epoch / self.epochs,
                objective=totals[0],
                metrics={"domain_loss": totals[1], "domain_accuracy": totals[2]},
            )


def _deal(n_rows: int, batches: int, random: np.random.RandomState) -> np.ndarray:
    """Batches x positions, going round the rows as often as it takes."""
    return np.resize(random.permutation(n_rows), (batches, BATCH))
