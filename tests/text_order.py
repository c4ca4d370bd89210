"""A check that pieces of text come in a given order."""


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)
