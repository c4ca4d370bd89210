"""The command line. Commands parse, call and print; the rules live below."""
