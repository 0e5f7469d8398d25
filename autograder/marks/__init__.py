"""The result record, the results folder, and each student's final mark."""
