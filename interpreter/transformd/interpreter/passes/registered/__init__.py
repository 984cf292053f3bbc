"""The built-in passes and pipelines. `foo_bar.py` declares `foo-bar`, and loads when it is named.

Nothing else belongs here: what several passes share lives in `transforms/`.
"""
