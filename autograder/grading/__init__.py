"""From attempts to results: the batch, the ways of running an answer, and the judge."""
