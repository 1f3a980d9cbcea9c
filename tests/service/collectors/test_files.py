import gzip
import itertools
import os
import random
import shutil
import threading
import time
from datetime import UTC, datetime

import pytest

from bamstudio.errors import InputError
from bamstudio.service.collectors import file_rows, files
from tests.support.serving import json_lines
from tests.support.sources import Collecting, append, logrotate

TIME = "2026-01-05T09:00:00Z"
HEADER = "type,time,id,text\n"
MODES = [
    "create",
    "nocreate",
    "copytruncate",
    "renamecopy",
    "copy",
    "create, compress",
    "create, compress, delaycompress",
    "copytruncate, compress",
    "copytruncate, compress, delaycompress",
    "create, compress, dateext, dateformat -%Y%m%d-{round:02}",
    "create, compress, olddir old, createolddir",
    "copytruncate, olddir old, createolddir",
    "create, compress, extension .jsonl",
    "create, start 0, compress, compresscmd /usr/bin/xz, compressext .xz",
    "create, compress, compresscmd /usr/bin/zstd, compressext .zst",
    "copytruncate, compress, compresscmd /usr/bin/zip, compressoptions -q, compressext .zip",
]


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(files, "_REOPENING_SECONDS", 0.02)
    monkeypatch.setattr(files, "_REWRITING_SECONDS", 0.02)
    monkeypatch.setattr(file_rows, "_COMPRESSING_SECONDS", 0)


class Log:
    """This writes numbered events, and remembers their texts."""

    def __init__(self, folder, name="app.jsonl"):
        (folder / "logs").mkdir()
        self.path, self.written, self._rounds = folder / "logs" / name, [], itertools.count()
        self.path.touch()

    def lines(self, count, with_ids=False):
        texts = [f"t{number}" for number in range(len(self.written), len(self.written) + count)]
        self.written += texts
        if self.path.suffix == ".csv":
            return "".join(f"Step,{TIME},a,{text}\n" for text in texts)
        events = ({"type": "Step", "time": TIME, "data": {"id": "a", "text": text}} for text in texts)
        return json_lines(event | {"id": event["data"]["text"]} if with_ids else event for event in events)

    def write(self, count, before=""):
        append(self.path, before + self.lines(count))

    def rotate(self, mode, keep=20):
        logrotate(self.path, mode.format(round=next(self._rounds)), keep)


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path)


@pytest.fixture
def source(log, tmp_path):
    return Collecting(tmp_path, "{file: logs/app.jsonl}", batch_size=7)


@pytest.mark.parametrize("mode", MODES)
def test_every_line_is_read_once_through_rotations_while_up_and_while_down(log, source, mode):
    source.drain()
    for before, unread in [(0, 20), (30, 0), (0, 0), (3, 40), (0, 0), (0, 1)]:
        log.write(before)
        assert source.drain() == log.written
        log.write(unread)
        log.rotate(mode)
        assert source.drain() == log.written
    for read_before_the_stop in (0, 5):
        log.write(read_before_the_stop)
        source.drain()
        for count in (20, 0, 1, 30, 9, 20):
            log.write(count)
            log.rotate(mode)
        log.write(3)
        for _ in range(6):
            source.restart().step()
        assert source.drain() == log.written
    assert source.gaps == []
    assert len(source.stored) < 1500


@pytest.mark.parametrize("mode", ["create, compress, delaycompress", "copytruncate, compress", "renamecopy"])
def test_reading_during_rotations_loses_and_repeats_nothing(log, source, mode):
    def write():
        sizes = random.Random(1)
        for _ in range(25):
            for _ in range(3):
                log.write(sizes.choice((0, 1, 8)))
                time.sleep(sizes.random() / 100)
            log.rotate(mode, keep=30)

    source.drain()
    writer = threading.Thread(target=write)
    writer.start()
    for round_ in itertools.takewhile(lambda _: writer.is_alive(), itertools.count()):
        (source if round_ % 20 else source.restart()).step()
    assert (source.drain(), source.gaps) == (log.written, [])


@pytest.mark.parametrize(
    ("mode", "header"), [("copytruncate, compress", ""), ("create, compress", HEADER), ("create", "")]
)
def test_a_table_is_read_whether_or_not_each_file_has_a_header(tmp_path, mode, header):
    log = Log(tmp_path, "app.csv")
    source = Collecting(tmp_path, "{file: logs/app.csv}")
    log.write(3, HEADER)
    source.drain()
    for count, is_up in [(2, True), (0, True), (1, True), (5, False), (0, False), (4, False), (1, True)]:
        log.rotate(mode)
        log.write(count, header)
        if is_up:
            assert source.restart().drain() == log.written
    log.rotate(mode)
    append(log.path, f"text,id,time,type\nother order,a,{TIME},Step\n")
    assert (source.drain(), source.gaps) == ([*log.written, "other order"], [])


def test_files_that_were_rotated_before_the_first_start_are_history(log, source):
    log.write(2)
    log.rotate("create, compress, delaycompress")
    source.drain()
    log.write(2)
    log.rotate("create, compress, delaycompress")
    assert source.drain() == log.written[2:]


def test_a_folder_elsewhere_is_named_and_other_logs_are_left_alone(log, tmp_path):
    source = Collecting(tmp_path, "{file: logs/app.jsonl, rotated_folder: kept}")
    source.drain()
    (log.path.parent / "other").mkdir()
    for name in ("other/app.jsonl", "other/app.jsonl.1", "app-2.jsonl", "app2.jsonl", "app.jsonl.lock"):
        (log.path.parent / name).write_text("not ours\n")
    log.write(2)
    log.rotate(f"create, compress, olddir {tmp_path / 'kept'}, createolddir")
    assert source.drain() == log.written


@pytest.mark.parametrize("count", [0, 2])
def test_a_writer_that_stays_with_the_rotated_file_is_followed(log, source, count):
    log.write(count)
    source.drain()
    log.rotate("create, compress, delaycompress")
    log.write(2)
    source.drain()
    append(log.path.with_name("app.jsonl.1"), log.lines(2))
    assert source.restart().drain() == log.written
    log.rotate("create, compress, delaycompress")
    assert (source.drain(), source.gaps) == (log.written, [])


def test_lines_read_between_the_copy_and_the_truncation_count_once(log, source):
    log.write(3)
    shutil.copy(log.path, log.path.with_name("app.jsonl.1"))
    log.write(2)
    source.drain()
    log.path.write_text(log.lines(9))
    assert (source.drain(), source.gaps) == (log.written, [])


def test_the_zeros_of_a_writer_that_does_not_append_are_skipped(log, source):
    with log.path.open("w") as writer:
        for is_up in (True, True, False, False, True):
            writer.write(log.lines(30))
            writer.flush()
            if is_up:
                source.drain()
            log.rotate("copytruncate, compress")
    assert (source.drain(), source.gaps) == (log.written, [])


def test_a_copy_that_was_seen_while_it_was_still_empty_is_read_only_once(log, source):
    log.write(2)
    source.drain()
    moved, copy = log.path.rename(f"{log.path}.tmp"), log.path.with_name("app.jsonl.1")
    copy.touch()
    source.drain()
    copy.write_bytes(moved.read_bytes())
    moved.unlink()
    for _ in range(6):
        log.write(2)
        assert source.drain() == log.written
        log.rotate("renamecopy")
    assert source.gaps == []


@pytest.mark.parametrize("mode", ["create", "create, compress", "create, compress, delaycompress"])
@pytest.mark.parametrize("is_watching", [True, False])
def test_files_that_were_written_at_the_same_time_are_told_apart(log, source, mode, is_watching):
    def rotate_after(count):
        log.write(count)
        os.utime(log.path, (1_700_000_000, 1_700_000_000))
        log.rotate(mode)

    rotate_after(3)
    source.drain()
    for _ in range(8):
        rotate_after(2)
        assert (source if is_watching else source.restart()).drain() == log.written[3:]
    assert source.gaps == []


@pytest.mark.parametrize("count", [0, 2])
def test_a_folder_that_is_restored_from_a_copy_is_not_read_again(log, source, tmp_path, count):
    source.drain()
    for _ in range(7):
        log.write(2)
        log.rotate("create, compress")
    log.write(count)
    source.drain()
    log.path.parent.rename(tmp_path / "away")
    with pytest.raises(InputError, match="Cannot read this file"):
        source.drain()
    shutil.copytree(tmp_path / "away", log.path.parent, copy_function=shutil.copy)
    source.restart().drain()
    log.write(2)
    log.rotate("create, compress")
    assert (source.drain(), source.gaps) == (log.written, [])


def test_a_rewritten_file_repeats_no_event_that_has_an_id(log, source):
    lines = log.lines(20, with_ids=True).splitlines(keepends=True)
    log.path.write_text("".join(lines[:19]))
    source.drain()
    log.path.write_text("".join(lines[::-1]))
    assert (source.drain(), source.gaps) == (log.written, [])


def test_the_id_of_a_flat_record_is_no_event_id(log, source):
    log.path.write_text(json_lines({"type": "Step", "time": TIME, "id": "a", "text": text} for text in "xxy"))
    assert source.drain() == ["x", "x", "y"]


@pytest.mark.parametrize(("read", "gap"), [(2, "after line 2 had been read"), (0, "and app.jsonl.2.gz are lost")])
def test_files_that_were_deleted_unread_are_a_gap(log, source, read, gap):
    log.write(1)
    source.drain()
    log.rotate("create, compress", keep=2)
    log.write(read)
    source.drain()
    for _ in range(4):
        log.write(5)
        log.rotate("create, compress", keep=2)
    assert source.restart().drain() == log.written[: 1 + read] + log.written[-10:]
    assert [gap in found for found in source.gaps] == [True]


def test_a_missing_a_damaged_and_an_unknown_file_are_gaps(log, source):
    log.write(1)
    source.drain()
    for _ in range(5):
        log.write(2)
        log.rotate("create, compress")
    log.path.with_name("app.jsonl.4.gz").unlink()
    damaged = log.path.with_name("app.jsonl.2.gz")
    times = damaged.stat().st_atime_ns, damaged.stat().st_mtime_ns
    damaged.write_bytes(gzip.compress(gzip.decompress(damaged.read_bytes()), 0)[:-20])
    os.utime(damaged, ns=times)
    log.path.with_name("app.jsonl.1.gz").rename(log.path.with_name("app.jsonl.1.Z"))
    log.write(1)
    assert source.drain() == source.restart().drain() == [f"t{number}" for number in (0, 1, 2, 5, 6, 7, 11)]
    assert [gap.partition(":")[0] for gap in source.gaps] == [
        "A file between app.jsonl.5.gz and app.jsonl.3.gz was deleted before it could be read.",
        "app.jsonl.2.gz cannot be read from line 2 on",
        "app.jsonl.1.Z cannot be read from line 1 on",
    ]


def test_a_line_over_the_limit_fails_alone(log, source):
    log.write(1)
    source.drain()
    log.write(1, before="x" * 5_000_000 + "\n")
    log.rotate("create, compress")
    assert source.drain() == ["t0", "the event is over the limit of 4 MB", "t1"]


def test_local_times_are_placed_in_the_repeated_hour_from_batch_to_batch(tmp_path):
    source = Collecting(tmp_path, "{file: app.csv}", zone="Europe/Berlin")
    append(tmp_path / "app.csv", HEADER)
    for written in ("02:40:00", "02:38:00", "02:59:00", "02:01:00", "02:58:00+02:00"):
        append(tmp_path / "app.csv", f"Step,2026-10-25T{written},a,x\n")
        source.drain()
    source.restart().now = datetime(2026, 10, 25, 1, 20, tzinfo=UTC)
    append(tmp_path / "app.csv", "Step,2026-10-25T02:21:00,a,x\n")
    source.drain()
    assert [f"{event.time:%H:%M}" for event in source.events] == ["00:40", "00:38", "00:59", "01:01", "00:58", "01:21"]
