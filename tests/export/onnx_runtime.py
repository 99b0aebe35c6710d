"""Running an exported model in ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime

from ladybayes.data.schema import Kind
from ladybayes.export.onnx import write_onnx


def session_of(model, folder):
    write_onnx(model, folder / "model.onnx")
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(folder / "model.onnx", options)


def run_onnx(model, columns, folder):
    """The labels and the probabilities, from lists of cells."""

    def tensor(name):
        cells, kind = list(columns[name]), model.inputs.schema.get(name)
        if kind is Kind.CATEGORY:
            return np.array(["" if cell is None else str(cell) for cell in cells], object)
        if kind is Kind.DATE:
            return (np.array(cells, "M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")
        return np.array(cells, np.float64)

    session = session_of(model, folder)
    inputs = {each.name: tensor(each.name).reshape(-1, 1) for each in session.get_inputs()}
    return session.run(["label", "probabilities"], inputs)
