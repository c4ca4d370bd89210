"""A sentence-embedding model in ONNX form: where it is kept, fetching it, and running it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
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
MAX_PASSAGE_TOKENS = 144
"""Reading more of a passage takes longer and ranks no better. A query is read up to `MAX_TOKENS`."""

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_MAX_CHARS = MAX_TOKENS * 12  # No more text than this is worth tokenizing.
_LOG_ERRORS_ONLY = 3


def folder_of(locations: Locations, name: str) -> str:
    """The folder of a model that the settings name, by its path or by its name on the hub."""
    return name if os.path.isabs(name) else os.path.join(locations.models, name.replace("/", "--"))


def weights_in(folder: str) -> str | None:
    """The weights' file, if the folder holds a whole model."""
    if not os.path.isfile(os.path.join(folder, _TOKENIZER)):
        return None
    for name in _WEIGHTS:
        path = os.path.join(folder, name)
        if os.path.isfile(path):
            return path
    return None


def obtain(locations: Locations, given: str) -> str:
    """Download the model if it is a name that is not here yet. Returns what the settings call it."""
    installation.require_extra("semantic")
    folder = os.path.abspath(os.path.expanduser(given))
    if os.path.isdir(folder):
        if not weights_in(folder):
            raise Invalid(f"{folder} holds no model.", hint=f"It needs {_TOKENIZER} and one of {', '.join(_WEIGHTS)}.")
        return folder
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", given):
        raise NotFound(f"{given!r} is neither a folder nor a model's name.", hint=f"A name looks like {DEFAULT}.")
    folder = folder_of(locations, given)
    if not weights_in(folder):
        locations.make(locations.models)
        _download(given, folder)
    return given


def _download(name: str, folder: str) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    def fetch(file: str) -> bool:
        """Download one file. Returns False if the model has none of that name."""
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
    """A model that is on disk. It is loaded when it first embeds a text, and never downloaded from here.

    A model `for_passages` gives each text one core, so that `embed_all` can keep every core busy. Cores that share a
    text spend much of their time waiting for each other.
    """

    def __init__(self, locations: Locations, name: str, *, for_passages: bool = False) -> None:
        installation.require_extra("semantic")
        self._is_for_passages = for_passages
        self._folder = folder_of(locations, name)
        weights = weights_in(self._folder)
        if not weights:
            raise NotFound(f"The model {name} is not in {self._folder}.", hint="Run `akw embed`.")
        self._weights = weights
        self._loaded: tuple[Any, Any] | None = None
        self._takes_first_token = False
        self.key = blake2b(f"{name} {os.path.getsize(weights)}".encode(errors="replace"), digest_size=6).hexdigest()
        """Tells this model's vectors from those of another."""

    def embed(self, text: str) -> NDArray[Any]:
        """The unit vector of a text."""
        return self._vector(self._tokens(text))

    def embed_all(self, texts: Iterable[str]) -> list[NDArray[Any]]:
        """The unit vector of each text. They run side by side: in a batch, a quantised model's results would vary."""
        from concurrent.futures import ThreadPoolExecutor

        from akw.base.parallel import CORES

        tokens = [self._tokens(text) for text in texts]
        with ThreadPoolExecutor(CORES) as pool:
            return list(pool.map(self._vector, tokens))

    def _tokens(self, text: str) -> list[int]:
        tokenizer, _ = self._loaded or self._load()
        return list(tokenizer.encode(text[:_MAX_CHARS]).ids)

    def _vector(self, tokens: list[int]) -> NDArray[Any]:
        import numpy

        _, session = self._loaded or self._load()
        ids = numpy.array([tokens], dtype=numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        outputs = session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})
        vector = self._pooled(outputs[0][0])  # The first output, for the only text of the batch.
        unit: NDArray[Any] = vector / max(float(numpy.linalg.norm(vector)), 1e-9)
        return unit

    def _pooled(self, output: NDArray[Any]) -> Any:
        """One vector for a text, from a model that gives either that or one for each token."""
        if output.ndim == 1:
            return output
        if self._takes_first_token:
            return output[0]
        return output.mean(axis=0)

    def _load(self) -> tuple[Any, Any]:
        """Load the tokenizer and the model's session."""
        import onnxruntime
        import tokenizers

        try:
            tokenizer: Any = tokenizers.Tokenizer.from_file(os.path.join(self._folder, _TOKENIZER))
            tokenizer.padding = None
            tokenizer.truncation = tokenizers.Truncation(MAX_PASSAGE_TOKENS if self._is_for_passages else MAX_TOKENS)
            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.log_severity_level = _LOG_ERRORS_ONLY
            if self._is_for_passages:
                options.intra_op_num_threads = 1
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
