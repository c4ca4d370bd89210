"""The ground layer: errors, locations, settings, files, time and text. It knows nothing of pages or turns."""
