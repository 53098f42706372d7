"""The HTTP server of `fuserec serve`. It needs the extra `serve`."""
