"""Replays a log on Apache Spark: the usual readers and engine, each on a share of the events."""
