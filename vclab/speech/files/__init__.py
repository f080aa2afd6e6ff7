"""From a file to clean samples: decoding, cleaning, bandwidth and screening."""
