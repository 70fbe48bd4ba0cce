"""Text to vectors: the built-in static ones, local ONNX models and remote services."""
