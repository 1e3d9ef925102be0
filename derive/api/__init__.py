"""The public API. Users import its names from `derive` itself."""
