"""What the user asked for: options, the settings file, the target and its scope."""
