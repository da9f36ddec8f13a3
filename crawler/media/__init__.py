"""Read a frame, a duration and a size from a video file.

Only the decoder's process imports PyAV, so this package loads without the `media` extra.
"""
