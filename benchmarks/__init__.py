"""Speed and quality beside the usual tools. Run each as `python -m benchmarks.NAME`."""
