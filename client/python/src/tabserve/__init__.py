"""Calls a tabserve server with DataFrames, and exports fitted pipelines to it."""
