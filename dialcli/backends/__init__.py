"""The local models: the ONNX encoder, llama.cpp, the catalog and the choice of device."""
