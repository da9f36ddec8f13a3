"""What the readers and writers of XML share."""
