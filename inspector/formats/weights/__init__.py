"""A model's embedding tensors, in safetensors or GGUF files. Only `rows` imports NumPy, and nothing loads a pickle."""
