"""Lab data in, ONNX models out."""
