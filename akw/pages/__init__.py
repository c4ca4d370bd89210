"""Operations on pages: find, read, view, edit, list, move, archive, history and links."""
