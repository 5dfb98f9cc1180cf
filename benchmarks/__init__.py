"""Repeatable timings and studies. Run each as `python -m benchmarks.NAME`."""
