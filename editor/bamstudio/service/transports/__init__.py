"""This package takes messages from other systems and sends them outbound events, over HTTP, JMS and mail."""
