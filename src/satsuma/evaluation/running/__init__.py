"""Training and testing each learner on each split, in turn or on workers."""
