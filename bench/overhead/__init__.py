"""What a run costs beyond its work. ./dev overhead builds and runs it."""
