"""Operations on pages: read, edit, list, move, archive, history and links."""
