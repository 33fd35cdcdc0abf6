"""What the product runs on: its folders, cache, store, jobs, threads and worker processes."""
