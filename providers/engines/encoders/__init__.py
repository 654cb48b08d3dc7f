"""The small models that run on this machine's CPU, under ONNX Runtime."""
