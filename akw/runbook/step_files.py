"""The files that a run's steps read and write, and the items in them that a step fans out over."""

import os
from typing import Any

from akw.base import files, json_files
from akw.base.errors import Invalid
from akw.runbook import parameters, placeholders
from akw.runbook.model import Port, Runbook, Step
from akw.runbook.run_state import Run


def path_of(book: Runbook, run: Run, port: Port) -> str:
    """Where an input or an output is in this run."""
    return os.path.join(run.folder, placeholders.filled(port.file, parameters.of_run(book, run)))


def read_json(path: str) -> Any:
    """Read a file that a step wrote. Raises `Invalid` if it is missing, or is not JSON in UTF-8."""
    if not os.path.isfile(path):
        raise Invalid(f"{path} does not exist.", hint="Write it first.")
    text = files.decode_whole(files.read_bytes(path) or b"", path).text
    try:
        return json_files.loads_strictly(text)
    except ValueError as error:
        raise Invalid(f"{path} is not valid JSON: {error}.", hint="Correct it.") from None


def fan_out_items(book: Runbook, run: Run, step: Step) -> dict[str, Any] | None:
    """The items in a step's first input, by their keys. None if it does not fan out, or has no input to list them."""
    if not step.fan_out or not step.inputs:
        return None
    path = path_of(book, run, step.inputs[0])
    arrays = _arrays_in(read_json(path))
    if not arrays:
        raise Invalid(f"{path} holds no array for `{step.id}` to fan out over.", hint="Correct the file.")
    item_key = step.fan_out.item_key
    json_path = _choose_array(arrays, item_key)

    items: dict[str, Any] = {}
    for index, item in enumerate(arrays[json_path]):
        key = item.get(item_key) if isinstance(item, dict) else item
        if not isinstance(key, str | int | float) or str(key) in items:
            message = f"{path}: {json_path}[{index}] has no `{item_key}` of its own."
            raise Invalid(message, hint="Give each item a different one.")
        items[str(key)] = item
    return items


def _arrays_in(data: Any) -> dict[str, list[Any]]:
    """The data itself if it is an array, or else the arrays among its properties, by their JSON paths."""
    if isinstance(data, dict):
        return {f"$.{key}": value for key, value in data.items() if isinstance(value, list)}
    return {"$": data} if isinstance(data, list) else {}


def _choose_array(arrays: dict[str, list[Any]], item_key: str) -> str:
    """The JSON path of the first array whose first item has the key, or else of the first array."""
    for json_path, array in arrays.items():
        if array and isinstance(array[0], dict) and item_key in array[0]:
            return json_path
    first, *_ = arrays
    return first
