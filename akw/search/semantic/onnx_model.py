"""A sentence-embedding model in ONNX form: where it is kept, fetching it, and running it."""

from __future__ import annotations

import json
import os
import re
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from akw.base import files, installation
from akw.base.errors import Invalid, NotFound, Unavailable
from akw.base.locations import Locations
from akw.base.text import shorten

if TYPE_CHECKING:
    from numpy.typing import NDArray

DEFAULT = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"


def folder_of(locations: Locations, name: str) -> str:
    return name if os.path.isabs(name) else os.path.join(locations.models, name.replace("/", "--"))


def weights_in(folder: str) -> str | None:
    """The weights' file, if the folder holds a whole model."""
    found = (path for name in _WEIGHTS if os.path.isfile(path := os.path.join(folder, name)))
    return next(found, None) if os.path.isfile(os.path.join(folder, _TOKENIZER)) else None


def obtain(locations: Locations, given: str) -> str:
    """Download the model if it is a name that is not here yet. Returns what the settings call it."""
    installation.require_extra("semantic")
    if os.path.isdir(folder := os.path.abspath(os.path.expanduser(given))):
        if not weights_in(folder):
            raise Invalid(f"{folder} holds no model.", hint=f"It needs {_TOKENIZER} and one of {', '.join(_WEIGHTS)}.")
        return folder
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", given):
        raise NotFound(f"{given!r} is neither a folder nor a model's name.", hint=f"A name looks like {DEFAULT}.")
    if not weights_in(folder := folder_of(locations, given)):
        locations.make(locations.models)
        _download(given, folder)
    return given


def _download(name: str, folder: str) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    def fetch(file: str) -> bool:
        try:
            return bool(hf_hub_download(name, file, local_dir=folder))
        except EntryNotFoundError as error:
            response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
            if response is None or response.status_code != 404:  # A mirror's 404 arrives as a failure to connect.
                raise
            return False

    try:
        fetch(_POOLING)
        is_whole = fetch(_TOKENIZER) and any(map(fetch, _WEIGHTS))
    except Exception as error:  # The hub's errors share no base class with its HTTP client's.
        raise Unavailable(
            f"{name} could not be downloaded: {shorten(str(error), 200)}",
            hint="Check the name and your connection, or give a folder with --model.",
        ) from None
    if not is_whole:
        raise Invalid(f"No model {name} with ONNX weights and a {_TOKENIZER} was found.", hint=f"Try {DEFAULT}.")


class Model:
    """It never downloads."""

    def __init__(self, locations: Locations, name: str) -> None:
        installation.require_extra("semantic")
        self._folder = folder_of(locations, name)
        if not (weights := weights_in(self._folder)):
            raise NotFound(f"The model {name} is not in {self._folder}.", hint="Run `akw embed`.")
        self._weights = weights
        self._loaded: tuple[Any, Any] | None = None
        self.key = blake2b(f"{name} {os.path.getsize(weights)}".encode(errors="replace"), digest_size=6).hexdigest()

    def embed(self, text: str) -> NDArray[Any]:
        """A vector of length 1. Texts go one at a time: a quantised model's result depends on its batch."""
        import numpy

        tokenizer, session = self._loaded or self._load()
        ids = numpy.array([tokenizer.encode(text[: MAX_TOKENS * 12]).ids], dtype=numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        output = session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})[0][0]
        vector = output if output.ndim == 1 else output[0] if self._takes_first_token else output.mean(axis=0)
        unit: NDArray[Any] = vector / max(float(numpy.linalg.norm(vector)), 1e-9)
        return unit

    def _load(self) -> tuple[Any, Any]:
        import onnxruntime
        import tokenizers

        try:
            tokenizer: Any = tokenizers.Tokenizer.from_file(os.path.join(self._folder, _TOKENIZER))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(MAX_TOKENS)
            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.log_severity_level = 3
            session = onnxruntime.InferenceSession(self._weights, options, providers=["CPUExecutionProvider"])
            pooling = json.loads(files.read_bytes(os.path.join(self._folder, _POOLING)) or b"{}")
        except Exception as error:  # Both libraries raise plain exceptions.
            raise Unavailable(
                f"The model in {self._folder} cannot be loaded ({shorten(str(error), 160)}).",
                hint="Replace or delete that folder, and run `akw embed`.",
            ) from None
        self._takes_first_token = bool(pooling.get("pooling_mode_cls_token"))
        self._loaded = tokenizer.compile(), session
        return self._loaded
