"""How people reach transformd: HTTP and the command line."""
