"""The checker that runs on this machine, without a chat model."""
