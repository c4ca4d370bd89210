"""Turning results into what JSON can hold."""

import dataclasses


def fields(value: object) -> object:
    """For `json.dumps(default=…)`."""
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return vars(value)
