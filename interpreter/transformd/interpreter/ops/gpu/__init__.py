"""The transform ops of the gpu dialect."""
