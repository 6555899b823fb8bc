"""Language models: decoders with random weights, and the speed at which they generate."""
