"""The index, tensor and vector builders that canonicalization and the transforms share."""
