-- In every table `name` is the id on the wire, and times are milliseconds since 1970.

CREATE TABLE threads (
    id $SERIAL,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '',
    renamed BIGINT NOT NULL DEFAULT 0,
    created BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    -- The active path: its length and the number of its last message.
    length BIGINT NOT NULL DEFAULT 0,
    leaf BIGINT NOT NULL DEFAULT 0,
    -- How many messages there are on all branches.
    messages BIGINT NOT NULL DEFAULT 0,
    last_event BIGINT NOT NULL DEFAULT 0,
    -- The first event of the active run.
    running BIGINT,
    state TEXT NOT NULL DEFAULT '{}',
    -- The state that the latest run began with.
    prior_state TEXT NOT NULL DEFAULT '{}',
    UNIQUE (owner, name)
);
CREATE INDEX threads_newest ON threads (owner, updated, id);

CREATE TABLE messages (
    -- The thread in the upper half, and in the lower the message's number in it, from 1.
    id $KEY,
    thread BIGINT NOT NULL,
    -- A number, or 0 for none.
    parent BIGINT NOT NULL,
    depth BIGINT NOT NULL,
    active BIGINT NOT NULL,
    -- The thread's last event when the message left the active path.
    left_at BIGINT NOT NULL DEFAULT 0,
    name TEXT NOT NULL,
    ending TEXT,
    feedback TEXT,
    -- An AG-UI message.
    body TEXT NOT NULL
);
CREATE INDEX messages_by_depth ON messages (thread, depth);
CREATE INDEX messages_by_name ON messages (thread, name);

CREATE TABLE runs (
    thread BIGINT NOT NULL,
    -- Its events are first_event to streamed, then room for the short form, then last_event.
    first_event BIGINT NOT NULL,
    streamed BIGINT NOT NULL DEFAULT 0,
    last_event BIGINT NOT NULL DEFAULT 0,
    name TEXT NOT NULL,
    status TEXT NOT NULL,
    -- The process that drives it, while it is active.
    node TEXT,
    -- Set while another process waits for it to stop.
    stop BIGINT,
    -- Its messages go from the depth `base` to the number `leaf`.
    base BIGINT NOT NULL,
    leaf BIGINT NOT NULL,
    -- When it ended, for as long as its log is kept.
    logged BIGINT,
    input_tokens BIGINT NOT NULL DEFAULT 0,
    output_tokens BIGINT NOT NULL DEFAULT 0,
    -- The answers to interrupts that it was given, as in a request.
    resume TEXT,
    -- AG-UI events, one a line.
    closing TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (thread, first_event)
);
CREATE INDEX runs_by_name ON runs (thread, name);
CREATE INDEX runs_active ON runs (node) WHERE node IS NOT NULL;
CREATE INDEX runs_to_stop ON runs (stop) WHERE stop IS NOT NULL;
CREATE INDEX runs_logged ON runs (logged) WHERE logged IS NOT NULL;

CREATE TABLE log (
    thread BIGINT NOT NULL,
    first_event BIGINT NOT NULL,
    last_event BIGINT NOT NULL,
    frames $BYTES NOT NULL,
    PRIMARY KEY (thread, last_event)
);
