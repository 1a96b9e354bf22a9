"""One rank of a deterministic training run. It reports what it computed; burnin-worker judges."""
