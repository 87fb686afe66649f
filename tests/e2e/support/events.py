"""Reads what --events wrote."""
import json
import re


def read_events(path):
    """Checks what holds for every finished command, and returns the events."""
    events = [json.loads(line) for line in path.read_text().splitlines()]
    assert all(re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", event["time"]) for event in events)
    assert [event for event in events if event["type"] in ("Completed", "Aborted")] == events[-1:]
    return events


def select(events, type, **fields):
    return [event for event in events if event["type"] == type and fields.items() <= event.items()]
