"""Benchmarks of the training test. Run `python -m bench.training` with burnin_training on PYTHONPATH."""
