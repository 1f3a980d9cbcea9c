"""This module lets an erasure find an instance that retention has dropped, and the events that reached it."""

from hashlib import sha256

from sqlalchemy import Index

from bamstudio.service.store.schema import internal_table

DROPPED = internal_table("dropped", "instance", "instance fingerprint", "inputs")
"""This table has a hash of each dropped instance's key, and the numbers of its inputs. Erasing it deletes the row."""
Index("bam_dropped_by_fingerprint", DROPPED.c.fingerprint)


def fingerprint(key_digest: str) -> int:
    return int.from_bytes(sha256(key_digest.encode()).digest()[:8], signed=True)
