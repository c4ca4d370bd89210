"""All that removes content for good: `akw forget` and `akw maintain purge`."""
