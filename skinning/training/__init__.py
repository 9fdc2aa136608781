"""Training the two networks. Only this package imports PyTorch."""
