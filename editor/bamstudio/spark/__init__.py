"""This package replays a log on Apache Spark, where the usual readers and engine each run on a share of the events."""
