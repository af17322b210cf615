"""The guided example. Its texts are model-written, its people simulated, and every figure in it computed."""
