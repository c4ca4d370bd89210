"""Stand-ins for the models that some commands need, so that no scenario uses the network."""

import contextlib
import json

from scripted_model import ScriptedModel


@contextlib.contextmanager
def scripted(home, *script):
    """Make a model that plays this script the home's provider."""
    with ScriptedModel() as server:
        server.script = list(script)
        home.environment |= {"AKW_PROVIDER": "openai", "OPENAI_BASE_URL": server.address}
        home.environment |= {"OPENAI_API_KEY": "an-odd-key-of-no-known-shape", "OPENAI_MODEL": "m"}
        try:
            yield
        finally:
            server.shutdown()


def embedding_model(folder):
    """Write the least that `akw embed` accepts: an ONNX model whose vector is the mean of the token ids."""
    folder.mkdir()
    words = {"type": "WordLevel", "vocab": {"[PAD]": 0, "[UNK]": 1}, "unk_token": "[UNK]"}
    (folder / "tokenizer.json").write_text(json.dumps({"version": "1.0", "added_tokens": [], "model": words}))

    # The numbers are those of the fields and types in onnx.proto.
    float32, int64 = 1, 7
    to_float = _message((1, b"to"), (3, float32), (20, 2))
    cast = _message((1, b"input_ids"), (2, b"floats"), (4, b"Cast"), (5, to_float))
    mean = _message((1, b"floats"), (2, b"vector"), (4, b"ReduceMean"))
    given, returned = _tensor(b"input_ids", int64), _tensor(b"vector", float32)
    graph = _message((1, cast), (1, mean), (2, b"mean"), (11, given), (12, returned))
    (folder / "model.onnx").write_bytes(_message((1, 8), (7, graph), (8, _message((2, 13)))))
    return folder


def _tensor(name, element_type):
    return _message((1, name), (2, _message((1, _message((1, element_type))))))


def _message(*fields):
    """A protobuf message, from pairs of a field's number and its integer or bytes."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            encoded += _varint(number << 3 | 2) + _varint(len(value)) + value
    return encoded


def _varint(number):
    if number < 128:
        return bytes([number])
    return bytes([number & 127 | 128]) + _varint(number >> 7)
