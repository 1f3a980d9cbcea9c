"""This module asks an ONNX model for the score of one instance."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from bamstudio.analysis.agents import inputs_of, metrics_set_by
from bamstudio.errors import InputError, counted, quoted, shortened
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Value
from bamstudio.extras import how_to_get
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.project.folders import located_file
from bamstudio.runtime.agents.python_code import from_python

_ARRAY_TYPES = {
    "tensor(float)": "float32",
    "tensor(double)": "float64",
    "tensor(int32)": "int32",
    "tensor(int64)": "int64",
    "tensor(bool)": "bool",
    "tensor(string)": "object",
}
_ONLY_FATAL_MESSAGES = 4


class Scorer:
    """A scorer runs the ONNX model of one scoring agent.

    The model takes all inputs in one tensor, or each in its own.
    """

    def __init__(self, agent: Element) -> None:
        self._path = located_file(agent, fields.SCORING_FILE)
        self._agent = agent
        self._input_count = len(inputs_of(agent))
        [self._metric] = metrics_set_by(agent)
        self._output = agent.get(fields.SCORE_OUTPUT).strip()
        self._column = agent.get(fields.SCORE_COLUMN).strip()
        self._session: Any = None
        self._tensors: list[tuple[str, str, int]] = []
        """This lists the name, the array type and the rank of each input tensor."""

    def load(self) -> None:
        """Open the model. Raises `InputError` when it cannot run or does not fit the agent."""
        self._session = session = self._open()
        inputs, outputs = session.get_inputs(), [output.name for output in session.get_outputs()]
        if unsupported := next((tensor for tensor in inputs if tensor.type not in _ARRAY_TYPES), None):
            raise InputError(
                f"Its input {quoted(unsupported.name)} is a {unsupported.type}, which no value can fill.", self._path
            )
        self._tensors = [(tensor.name, _ARRAY_TYPES[tensor.type], len(tensor.shape)) for tensor in inputs]
        wanted = (inputs[0].shape or [1])[-1] if len(inputs) == 1 else len(inputs)
        if isinstance(wanted, int) and wanted != self._input_count:
            message = f"It takes {counted(wanted, 'input')}, but {self._agent.id} gives it {self._input_count}."
            raise InputError(message, self._path)
        self._output = self._output or outputs[0]
        if self._output not in outputs:
            raise InputError(f"It has no output {quoted(self._output)}, only {', '.join(outputs)}.", self._path)

    def score(self, *inputs: Value) -> Value:
        """Return the model's score for these inputs, or None if any of them is empty."""
        if None in inputs:
            return None
        assert self._metric.value_type
        try:
            [answer] = self._session.run([self._output], self._arrays(inputs))
        except Exception as error:  # onnxruntime's own errors have no common base.
            raise EvaluationError(f"{self._path.name} cannot score these values: {_cause(error)}") from error
        try:
            return from_python(self._metric.value_type, self._column_of(answer))
        except ValueError as error:
            raise EvaluationError(f"in the output {self._output} of {self._path.name}, {error}") from error

    def _open(self) -> Any:
        try:
            import onnxruntime
        except ImportError as error:
            message = f"Scoring agents need onnxruntime. {how_to_get('scoring')}"
            raise InputError(message, self._agent.file) from error
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # More could add in another order, and a replay must repeat itself.
        options.log_severity_level = _ONLY_FATAL_MESSAGES
        try:
            return onnxruntime.InferenceSession(str(self._path), options, ["CPUExecutionProvider"])
        except Exception as error:
            raise InputError(f"This is no ONNX model that can run here: {_cause(error)}.", self._path) from error

    def _arrays(self, inputs: Sequence[Value]) -> dict[str, Any]:
        import numpy

        plain = [value.total_seconds() if isinstance(value, timedelta) else value for value in inputs]
        groups = [plain] if len(self._tensors) == 1 else [[value] for value in plain]
        return {
            name: numpy.array(group, array_type).reshape([*[1] * (rank - 1), len(group)][:rank])
            for (name, array_type, rank), group in zip(self._tensors, groups, strict=True)
        }

    def _column_of(self, answer: Any) -> Any:
        """Return the agent's column of the model's output.

        Classifiers exported from scikit-learn give a list with a mapping from each class to its probability.
        """
        import numpy

        is_by_class = isinstance(answer, list) and isinstance(answer[0], dict)
        pairs = answer[0].items() if is_by_class else enumerate(answer.ravel())
        columns = {str(label): value for label, value in pairs}
        name = self._column or (next(iter(columns)) if len(columns) == 1 else "")
        if name not in columns:
            raise ValueError(f"the agent must name one of the columns {shortened(', '.join(columns), 100)}")
        # A float32 has seven digits, and widening it would show ten more that mean nothing.
        is_narrow = is_by_class or answer.dtype == numpy.float32
        return float(str(numpy.float32(columns[name]))) if is_narrow else columns[name]


def _cause(error: Exception) -> str:
    return shortened(" ".join(str(error).rpartition(" : ")[2].split()), 300).removesuffix(".")
