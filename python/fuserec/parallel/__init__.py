"""Work over several processes, or over a cluster."""
