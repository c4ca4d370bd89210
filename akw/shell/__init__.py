"""Shell commands and what they print: their words, their job, and the lines that name an error."""
