"""Trains fraud.onnx, a logistic regression, on invented payments. It needs numpy and onnx.

python train.py [OUTPUT]
"""

import sys
from pathlib import Path

import numpy
from onnx import TensorProto, checker, helper, numpy_helper, save

HONEST, FRAUDULENT = 4_000, 1_000


def payments(random):
    """Columns: payments in 10 minutes, times the usual amount, the merchant's risk, and the speed in km/h."""
    honest = [
        1 + random.poisson(0.2, HONEST),
        random.lognormal(0, 0.4, HONEST),
        random.choice([1, 2, 3], HONEST, p=[0.7, 0.22, 0.08]),
        random.exponential(25, HONEST),
    ]
    fraudulent = [
        1 + random.poisson(2, FRAUDULENT),
        random.lognormal(0.6, 0.6, FRAUDULENT),
        random.choice([1, 2, 3], FRAUDULENT, p=[0.15, 0.25, 0.6]),
        random.exponential(25, FRAUDULENT) + (random.random(FRAUDULENT) < 0.3) * random.uniform(200, 3000, FRAUDULENT),
    ]
    return numpy.hstack([honest, fraudulent]).T, numpy.repeat([0, 1], [HONEST, FRAUDULENT])


def fitted(inputs, is_fraud):
    """Weights and a bias, by gradient descent on standardised inputs."""
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    standard = (inputs - mean) / spread
    weights, bias = numpy.zeros(inputs.shape[1]), 0.0
    for _ in range(2_000):
        error = 1 / (1 + numpy.exp(-(standard @ weights + bias))) - is_fraud
        weights -= standard.T @ error / len(error)
        bias -= error.mean()
    return weights / spread, bias - weights / spread @ mean


def as_onnx(weights, bias):
    graph = helper.make_graph(
        [
            helper.make_node("Gemm", ["payment", "weights", "bias"], ["log_odds"]),
            helper.make_node("Sigmoid", ["log_odds"], ["score"]),
        ],
        "card_fraud",
        [helper.make_tensor_value_info("payment", TensorProto.FLOAT, [None, len(weights)])],
        [helper.make_tensor_value_info("score", TensorProto.FLOAT, [None, 1])],
        [
            numpy_helper.from_array(weights.reshape(-1, 1).astype("float32"), "weights"),
            numpy_helper.from_array(numpy.array([bias], "float32"), "bias"),
        ],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    checker.check_model(model)
    return model


if __name__ == "__main__":
    output = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("fraud.onnx")
    save(as_onnx(*fitted(*payments(numpy.random.default_rng(1)))), output)
