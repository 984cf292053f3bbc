"""The ops named `transform.loop.*`."""
