"""What changes or runs IR."""
