"""Rules on wording, which catch the small changes that the local entailment model overlooks."""
