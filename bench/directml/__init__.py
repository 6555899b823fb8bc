"""What vulkite adds to a run on DirectML."""
