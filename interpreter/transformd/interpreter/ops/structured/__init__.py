"""The ops named `transform.structured.*`."""
