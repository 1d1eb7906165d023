-- A row of `people` with no name is a correction: a face that is not the person in `is_not`,
-- or, if that is null too, a stranger to ignore.
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT,
    name_key TEXT UNIQUE,
    is_not INTEGER REFERENCES people ON DELETE CASCADE
);
CREATE INDEX people_is_not ON people (is_not) WHERE is_not IS NOT NULL;

CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    origin TEXT NOT NULL,
    detector TEXT NOT NULL,
    digest BLOB NOT NULL,
    quality REAL NOT NULL,
    face BLOB NOT NULL,
    UNIQUE (person, digest)
);

-- The next three are caches for each engine, made again from `photos` when a row is missing.
CREATE TABLE samples (
    photo INTEGER REFERENCES photos ON DELETE CASCADE,
    engine TEXT,
    features BLOB NOT NULL,
    light BLOB NOT NULL,
    PRIMARY KEY (photo, engine)
);
CREATE TABLE spaces (
    engine TEXT PRIMARY KEY,
    photos INTEGER NOT NULL,
    fusion BLOB NOT NULL,
    projections BLOB NOT NULL
);
CREATE TABLE templates (
    person INTEGER REFERENCES people ON DELETE CASCADE,
    engine TEXT REFERENCES spaces ON DELETE CASCADE,
    template BLOB NOT NULL,
    lights BLOB NOT NULL,
    quality REAL NOT NULL,  -- the mean of the photos'
    PRIMARY KEY (person, engine)
);

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    fingerprint BLOB NOT NULL UNIQUE,
    path TEXT NOT NULL,
    settings TEXT NOT NULL,
    clock TEXT NOT NULL DEFAULT '{}',  -- JSON: what the user said of its clock
    pieces_done INTEGER NOT NULL DEFAULT 0,
    lost_s REAL NOT NULL DEFAULT 0,
    pending BLOB,  -- the tracks that were open after the last piece done
    pending_since REAL,
    outcome TEXT  -- JSON, once the file has been read to its end
);

CREATE TABLE sightings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file INTEGER REFERENCES files,
    source TEXT NOT NULL,
    camera TEXT NOT NULL,
    start REAL NOT NULL,
    "end" REAL NOT NULL,
    at REAL NOT NULL,
    time REAL,  -- seconds since 1970 in UTC
    utc_offset INTEGER,
    x REAL NOT NULL,
    y REAL NOT NULL,
    width REAL NOT NULL,
    height REAL NOT NULL,
    verdict TEXT NOT NULL,
    nearest INTEGER REFERENCES people ON DELETE SET NULL,
    score REAL,
    ignored INTEGER NOT NULL,
    corrected INTEGER NOT NULL DEFAULT 0,
    stale INTEGER NOT NULL DEFAULT 0,  -- from an earlier scan, and not yet found again
    engine TEXT  -- whose features are in `evidence`; null once they are erased
);
CREATE INDEX sightings_file ON sightings (file, at);
CREATE INDEX sightings_time ON sightings (time);
CREATE INDEX sightings_nearest ON sightings (nearest, verdict, time);
CREATE INDEX sightings_source ON sightings (camera, source);
CREATE INDEX sightings_engine ON sightings (engine, verdict, time, camera);

CREATE TABLE evidence (
    sighting INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE,
    stored REAL NOT NULL,
    strictness REAL NOT NULL,
    quality REAL NOT NULL,
    light BLOB NOT NULL,
    features BLOB NOT NULL
);
CREATE INDEX evidence_stored ON evidence (stored);
-- Apart from `evidence`, so that judging the history again does not read the pictures.
CREATE TABLE crops (
    sighting INTEGER PRIMARY KEY REFERENCES evidence ON DELETE CASCADE,
    faces BLOB NOT NULL
);

-- What a broker or a webhook has not taken yet. It holds no face and no name.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    target TEXT NOT NULL,
    sighting INTEGER NOT NULL REFERENCES sightings ON DELETE CASCADE
);
CREATE INDEX outbox_sighting ON outbox (sighting);

CREATE TABLE facts (key TEXT PRIMARY KEY, value NOT NULL);
