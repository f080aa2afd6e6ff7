"""The conversion systems, and the training, synthesis and saving that they share."""
