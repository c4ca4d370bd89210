"""Taking secrets and private text out of text before it is stored."""
