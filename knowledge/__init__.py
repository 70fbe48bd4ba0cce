"""Value types, settings, the home's files, errors, the plug-in registry and the store."""
