"""Work in the background of a page: jobs, runs and their progress."""
