"""Size budgets for text that goes to a model."""


def size(text: str) -> int:
    """UTF-8 bytes, the unit in which hosts cap a hook's output."""
    return len(text.encode())


class Budget:
    """A number of bytes to be spent on lines."""

    def __init__(self, limit: int) -> None:
        self.left = limit

    def take(self, text: str) -> bool:
        """Spend what `text` and its line end cost, if that much is left."""
        cost = size(text) + 1
        if cost > self.left:
            return False
        self.left -= cost
        return True


def clip(text: str, limit: int) -> str:
    """At most `limit` bytes of `text`, ending at a line or word where possible."""
    if size(text) <= limit:
        return text
    cut = text.encode()[: max(limit - 4, 0)].decode(errors="ignore")
    for boundary in ("\n", " "):
        if (end := cut.rfind(boundary)) > len(cut) // 2:
            return cut[:end].rstrip() + " …"
    return cut + "…"


def tokens(text: str) -> int:
    """An estimate that needs no model: four bytes to a token. Counting characters would flatter other scripts."""
    return -(-size(text) // 4)
