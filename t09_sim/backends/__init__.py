"""Physics and pixels. Everything else is shared between the engines."""
