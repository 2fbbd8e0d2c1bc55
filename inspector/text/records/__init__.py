"""The records of a data set, one at a time: from JSONL, JSON, CSV or Parquet."""
