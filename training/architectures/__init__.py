"""Networks in torch. Each computes its own features, so that its ONNX file needs only signals."""
