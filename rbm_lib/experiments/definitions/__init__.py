"""One module per subject. Each lists its experiments in `EXPERIMENTS`, where `catalogue` finds them."""
