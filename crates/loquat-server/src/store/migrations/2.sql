-- Who runs the calls that a thread's latest run left to its clients.
CREATE TABLE claims (
    thread $KEY,
    -- The thread's last event when it was made. After any other, the claim means nothing.
    event BIGINT NOT NULL,
    claimant TEXT NOT NULL,
    -- When it lapses, unless it is renewed.
    until BIGINT NOT NULL,
    -- AG-UI tool messages, as an array.
    results TEXT NOT NULL
);
