"""Takes messages from other systems, and sends them outbound events."""
