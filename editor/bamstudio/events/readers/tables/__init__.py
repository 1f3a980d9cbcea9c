"""This package reads events from CSV, TSV, xlsx and Parquet tables, as people and their programs save them."""
