"""The programs that vidmap is measured against."""
