"""Ground layer: errors, locations, files, text and redaction. It knows nothing of pages or turns."""
