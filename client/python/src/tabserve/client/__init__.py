"""The gRPC client. Its public names are exported by `tabserve`."""
