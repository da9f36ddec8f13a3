"""A frame, a duration and a size from a video file that has no thumbnail.

Only the decoder's process imports PyAV, so this package loads without the `media` extra.
"""
