"""Models of the interfaces that transforms ask for: a folder an interface, a module a dialect."""
