"""One module for each view. It calls the operations that the command line calls, and fills a template."""
