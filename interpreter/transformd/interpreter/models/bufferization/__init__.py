"""How each dialect's ops are bufferized."""
