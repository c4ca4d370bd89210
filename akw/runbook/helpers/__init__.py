"""Scripts that are copied into a compiled skill. They need nothing but Python 3.9."""
