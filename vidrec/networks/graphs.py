"""Rewrites of the published graphs that let onnxruntime run them, and run them faster."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from vidrec.records import Floats

Weights = dict[str, np.ndarray]

GAIN = "/gain"


def prepare(published: bytes, any_size: bool) -> bytes:
    """The same function, for any batch size and, if asked, any picture size."""
    model = onnx.load_from_string(published)
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = [new for node in graph.node for new in _rewrite(node, weights)]
    used = {name for node in nodes for name in node.input} | {out.name for out in graph.output}
    nodes = [node for node in nodes if node.output[0] in used]

    del graph.node[:], graph.initializer[:], graph.value_info[:]
    graph.node.extend(nodes)
    used = {name for node in nodes for name in node.input}
    graph.initializer.extend(numpy_helper.from_array(w, n) for n, w in weights.items() if n in used)
    del graph.input[1:]  # SFace lists its weights as inputs
    for axis in (0, 2, 3) if any_size else (0,):
        graph.input[0].type.tensor_type.shape.dim[axis].dim_param = f"axis_{axis}"
    for output in graph.output:
        output.type.tensor_type.ClearField("shape")
    return model.SerializeToString()


def _rewrite(node: onnx.NodeProto, weights: Weights) -> list[onnx.NodeProto]:
    if node.op_type == "DequantizeLinear":
        weights[node.output[0]] = _dequantised(node, weights)
    elif node.op_type == "Reshape" and node.input[0] in weights:
        weights[node.output[0]] = weights[node.input[0]].reshape(weights[node.input[1]])
    elif node.op_type == "PRelu":
        return _prelu_as_convolution(node, weights)
    else:
        if node.op_type == "Conv" and f"{node.input[0]}{GAIN}" in weights:
            _take_in_gain(node, weights)
        return [node]
    return []


def _dequantised(node: onnx.NodeProto, weights: Weights) -> Floats:
    """onnxruntime would unpack the weights again on every run, and not fuse the layers."""
    codes, scales, zeros = (weights[name] for name in node.input)
    attributes = {attribute.name: attribute.i for attribute in node.attribute}
    axis = attributes["axis"]
    blocks = np.arange(codes.shape[axis]) // attributes["block_size"]
    scales, zeros = (np.atleast_1d(values).take(blocks, axis) for values in (scales, zeros))
    return (codes.astype(np.float32) - zeros) * scales


def _prelu_as_convolution(node: onnx.NodeProto, weights: Weights) -> list[onnx.NodeProto]:
    """PRelu(x) = (1 - a) (relu(x) + x a / (1 - a)), in operators that keep the blocked layout."""
    x, out = node.input[0], node.output[0]
    slope = weights[node.input[1]].reshape(-1, 1, 1, 1)
    gain = np.where(slope == 1, np.float32(1e-6), 1 - slope)
    weights[f"{out}/leak"], weights[f"{out}{GAIN}"] = slope / gain, gain
    return [
        helper.make_node("Relu", [x], [f"{out}/relu"]),
        helper.make_node("Conv", [x, f"{out}/leak"], [f"{out}/line"], group=len(slope)),
        helper.make_node("Add", [f"{out}/line", f"{out}/relu"], [f"{out}/sum"]),
        helper.make_node("Conv", [f"{out}/sum", f"{out}{GAIN}"], [out], group=len(slope)),
    ]


def _take_in_gain(convolution: onnx.NodeProto, weights: Weights) -> None:
    """Scaling the weights saves a pass over the input."""
    source, kernel = convolution.input[:2]
    gain = weights[f"{source}{GAIN}"]
    is_depthwise = weights[kernel].shape[1] == 1
    weights[kernel] = weights[kernel] * (gain if is_depthwise else gain.swapaxes(0, 1))
    convolution.input[0] = f"{source}/sum"
