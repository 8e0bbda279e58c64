"""Models that were made elsewhere: PyTorch modules and ONNX files."""
