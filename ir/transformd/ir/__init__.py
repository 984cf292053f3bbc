"""What IR is: its objects, its declarations, its text, and how it is rewritten."""
