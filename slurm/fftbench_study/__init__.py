"""Scaling studies on SLURM: one JSON file in, a folder of jobs, results and a report out."""
