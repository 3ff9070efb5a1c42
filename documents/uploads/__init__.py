"""An upload is accepted, read file by file in a worker, and then published as a whole."""
