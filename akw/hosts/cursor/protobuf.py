"""Reading a protobuf message whose schema is not published."""

from collections import defaultdict

# Wire types.
_NUMBER = 0
_BYTES = 2
_FIXED_SIZES = {1: 8, 5: 4}


def fields(data: bytes) -> dict[int, list[bytes]]:
    """By number, the fields of a protobuf message that hold bytes, as far as it can be read."""
    found = defaultdict(list)
    place = 0
    while place < len(data):
        tag, place = _number_at(data, place)
        field, wire_type = divmod(tag, 8)
        if wire_type == _BYTES:
            size, place = _number_at(data, place)
            found[field].append(data[place : place + size])
            place += size
        elif wire_type == _NUMBER:
            _, place = _number_at(data, place)
        else:
            place += _FIXED_SIZES.get(wire_type, len(data))
    return found


def _number_at(data: bytes, start: int) -> tuple[int, int]:
    """A protobuf number, and the place after it. Each byte gives seven bits, and its eighth says that more follow."""
    number = 0
    for count, byte in enumerate(data[start : start + 10]):
        number |= (byte & 0x7F) << (7 * count)
        if byte < 0x80:
            return number, start + count + 1
    return number, len(data)
