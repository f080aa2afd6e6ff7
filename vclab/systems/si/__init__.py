"""What knows speech apart from any one speaker: SI models, their units, and the encoder."""
