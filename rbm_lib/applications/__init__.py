"""What RBMs are used for. Each module reuses the core's units, samplers and training loop."""
