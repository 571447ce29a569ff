-- A home in format version 1. Never edit this file: every later release has to open it.
PRAGMA journal_mode = WAL;

CREATE TABLE _sqlite_migrations (
    id INTEGER PRIMARY KEY, migration_set TEXT, name TEXT, applied_at TEXT
);
CREATE UNIQUE INDEX idx__sqlite_migrations_migration_set_name
    ON _sqlite_migrations (migration_set, name);

CREATE TABLE home (
    id TEXT NOT NULL,
    simulated INTEGER NOT NULL
) STRICT;

CREATE TABLE streams (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL,
    source TEXT,
    running_s REAL NOT NULL
) STRICT;

CREATE TABLE events (
    stream INTEGER NOT NULL REFERENCES streams,
    sequence INTEGER NOT NULL,
    kind TEXT NOT NULL,
    t REAL NOT NULL,
    clock_trusted INTEGER NOT NULL,
    running_s REAL NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (stream, sequence)
) STRICT, WITHOUT ROWID;
CREATE INDEX events_by_kind_and_time ON events (kind, t);

CREATE TABLE state (
    part TEXT PRIMARY KEY,
    json TEXT NOT NULL
) STRICT;

CREATE TABLE fresh_signal (
    stream INTEGER NOT NULL REFERENCES streams,
    number INTEGER NOT NULL,
    placement TEXT NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    running_s REAL NOT NULL,
    stored_utc_s REAL,
    columns INTEGER NOT NULL,
    samples BLOB NOT NULL,
    PRIMARY KEY (stream, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE signal (
    kept INTEGER NOT NULL,
    stream INTEGER NOT NULL REFERENCES streams,
    number INTEGER NOT NULL,
    placement TEXT NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    running_s REAL NOT NULL,
    stored_utc_s REAL,
    columns INTEGER NOT NULL,
    samples BLOB NOT NULL
) STRICT;
CREATE INDEX signal_in_order ON signal (placement, stream, number, start_s, end_s);
CREATE INDEX signal_by_age ON signal (kept, running_s, stored_utc_s, stream);

INSERT INTO _sqlite_migrations VALUES (1, 'lissom', 'version_1', '2027-01-15 08:00:00+00:00');
INSERT INTO home VALUES ('0123456789abcdef', 0);
INSERT INTO streams VALUES
    (1, 'bbbbbbbbbbbbbbbb', 'live', NULL, 60.0),
    (2, 'aaaaaaaaaaaaaaaa', 'recording', 'walk.csv', 18.0);
INSERT INTO state VALUES ('example', '{"values":[1,2.5,null]}');
INSERT INTO signal VALUES (0, 1, 1, 'lower_back', 1800000000.0, 1800000000.02, 0.02, 1800000000.0, 7,
    x'789c6358b02a90f937031b13537e010363033f7b13c37f062010146460900331c03c464606060e380f04b25178ee283c46141e18d4c318007ca00c12');
INSERT INTO fresh_signal VALUES (1, 2, 'lower_back', 1800000060.0, 1800000060.0, 60.0, NULL, 4,
    x'789c6358c5c0389b9d81e12a03030307106703b13b103332400000452802de');
INSERT INTO events VALUES
    (1, 1, 'cue', 1800000000.0, 1, 0.0,
        '{"kind": "cue", "t": 1800000000.0, "reason": "unsteady"}'),
    (2, 1, 'activity', 1.0, 0, 1.0,
        '{"kind": "activity", "t": 1.0, "end": 2.0, "label": "sitting"}'),
    (2, 2, 'movement', 2.0, 0, 2.0,
        '{"kind": "movement", "t": 2.0, "end": 4.0, "label": "bend", "protective": 0.25,
        "guarded": null, "markers": {"duration_s": 2.0, "range_deg": 60.0, "peak_speed_dps":
        80.0, "smoothness": -1.5, "hesitation_s": 0.0}, "attention": {"lower_back": 1.0},
        "model": "m"}'),
    (2, 3, 'unsteady', 5.0, 0, 5.0,
        '{"kind": "unsteady", "t": 5.0, "raised": 5.5, "score": 0.75, "model": "m"}'),
    (2, 4, 'fall', 6.0, 0, 6.0,
        '{"kind": "fall", "t": 6.0, "raised": 8.0, "score": 0.5, "model": "m"}'),
    (2, 5, 'exposure', 9.0, 0, 9.0,
        '{"kind": "exposure", "t": 9.0, "end": 99.0, "reason": "sustained_bend",
        "peak_flexion_deg": 70.0}'),
    (2, 6, 'cue', 10.0, 0, 10.0,
        '{"kind": "cue", "t": 10.0, "reason": "guarded"}'),
    (2, 7, 'prompt', 11.0, 0, 11.0,
        '{"kind": "prompt", "t": 11.0, "reason": "guarded_spell", "prompt_id": "p"}'),
    (2, 8, 'answer', 12.0, 0, 12.0,
        '{"kind": "answer", "t": 12.0, "prompt_id": "p", "pain": 4, "worry": null,
        "confidence": 7, "note": "sore"}'),
    (2, 9, 'fall_check', 13.0, 0, 13.0,
        '{"kind": "fall_check", "t": 13.0, "fall_id": "f", "state": "ok"}'),
    (2, 10, 'gap', 14.0, 0, 14.0,
        '{"kind": "gap", "t": 14.0, "end": 15.0, "placement": "chest"}'),
    (2, 11, 'monitoring', 16.0, 0, 16.0,
        '{"kind": "monitoring", "t": 16.0, "active": false}'),
    (2, 12, 'storage', 17.0, 0, 17.0,
        '{"kind": "storage", "t": 17.0, "recording": false, "reason": "full"}'),
    (2, 13, 'summary', 18.0, 0, 18.0,
        '{"kind": "summary", "t": 18.0, "samples": 900, "seconds": 18.0, "mounting": "learnt"}');
