"""Translators for the model that ends a pipeline."""
