"""Records which items of a step are done, in a file that only grows. Parallel workers can share it.

python3 checkpoint.py FILE pending INPUT.json KEY   the items of the input that are not done
python3 checkpoint.py FILE done VALUE               record the item whose key has this value
python3 checkpoint.py FILE list                     the keys that are done
"""

from __future__ import annotations

import json
import os
import sys
from typing import Any


def finished(path: str) -> list[str]:
    """A line that a kill cut short is ignored."""
    keys = []
    if os.path.exists(path):
        with open(path, encoding="utf-8", errors="replace") as file:
            for line in file:
                try:
                    row = json.loads(line)
                    if row["status"] == "done":
                        keys.append(str(row["key"]))
                except (ValueError, KeyError, TypeError):
                    continue
    return list(dict.fromkeys(keys))


def pending(path: str, source: str, key: str) -> list[Any]:
    with open(source, encoding="utf-8-sig") as file:
        data = json.load(file)
    arrays = [data] if isinstance(data, list) else [each for each in data.values() if isinstance(each, list)]
    items = next((each for each in arrays if each and isinstance(each[0], dict) and key in each[0]), arrays[0])
    done = set(finished(path))
    return [item for item in items if str(item[key] if isinstance(item, dict) else item) not in done]


def main(arguments: list[str]) -> int:
    verb = arguments[1] if len(arguments) > 1 else ""
    if (verb, len(arguments)) == ("done", 3):
        with open(arguments[0], "a", encoding="utf-8") as file:
            file.write("\n" + json.dumps({"key": arguments[2], "status": "done"}))
    elif (verb, len(arguments)) == ("list", 2):
        print(json.dumps(finished(arguments[0])))
    elif (verb, len(arguments)) == ("pending", 4):
        try:
            print(json.dumps(pending(arguments[0], arguments[2], arguments[3]), indent=2))
        except (OSError, ValueError, LookupError, AttributeError) as error:
            print(f"{arguments[2]} has no array of items with the key {arguments[3]}: {error!r}", file=sys.stderr)
            return 1
    else:
        print(__doc__, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
