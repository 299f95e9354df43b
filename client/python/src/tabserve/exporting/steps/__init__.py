"""Translators for the steps before the model."""
