"""The built-in providers. Each imports its SDK only when it connects, since the settings and `plan` load them."""
