"""The state file's tables. Migration N turns version N - 1 into version N.

A migration that has been released is never edited.
"""

APPLICATION_ID = int.from_bytes(b"VMAP")

MIGRATIONS = (
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

    CREATE TABLE runs (
        id INTEGER PRIMARY KEY,
        job TEXT NOT NULL,             -- what was asked for; only the same job resumes a run
        started_at INTEGER NOT NULL,
        ended_at INTEGER,
        known_tried INTEGER NOT NULL DEFAULT 0,  -- visits to pages known to have a video
        emptied INTEGER NOT NULL DEFAULT 0,      -- of those, the ones that loaded with none
        published INTEGER,             -- videos
        lost INTEGER                   -- videos that it removed, expiry and exclusions aside
    );

    CREATE TABLE run_faults (
        url TEXT NOT NULL,
        fault TEXT NOT NULL,
        PRIMARY KEY (url, fault)
    ) WITHOUT ROWID;

    CREATE TABLE tasks (
        id INTEGER PRIMARY KEY,
        url TEXT NOT NULL,
        kind INTEGER NOT NULL,
        lane TEXT NOT NULL,            -- leased separately, so that no host holds up another
        due INTEGER,                   -- lowest first; NULL when done, -1 while leased
        tried INTEGER NOT NULL DEFAULT 0,   -- the last run that did it
        urgent INTEGER NOT NULL DEFAULT 1,  -- new, or changed since then
        named INTEGER NOT NULL DEFAULT 0,   -- the last run in which a sitemap or video named it
        depth INTEGER NOT NULL DEFAULT 0,
        hops INTEGER NOT NULL DEFAULT 0,
        lastmod TEXT,                  -- the latest that the site's sitemaps give
        tried_lastmod TEXT,            -- as it was when the page was last tried
        referer TEXT,
        UNIQUE (url, kind)
    );
    CREATE INDEX queue ON tasks (lane, due) WHERE due IS NOT NULL;

    CREATE TABLE pages (
        id INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
        outcome TEXT,
        status INTEGER NOT NULL DEFAULT 0,
        redirect TEXT,
        facts TEXT,
        doubt TEXT,
        unknown_since INTEGER,
        recipe TEXT,                   -- the extractor and settings that read it
        validators TEXT,
        links BLOB                     -- task ids, as differences between sorted neighbours
    );

    CREATE TABLE sightings (
        id INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
        videos TEXT NOT NULL
    );

    CREATE TABLE checks (
        id INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
        result TEXT NOT NULL,
        good_until INTEGER NOT NULL
    );

    CREATE TABLE frames (
        id INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
        video TEXT NOT NULL,           -- the file's URL without its signature
        file TEXT,                     -- the validators of the video file that was read
        name TEXT,                     -- NULL if it gave no frame
        jpeg BLOB NOT NULL
    );
    CREATE INDEX frame_videos ON frames (video);
    CREATE INDEX frame_names ON frames (name);
    CREATE INDEX page_images ON pages (json_extract(facts, '$.image'))
        WHERE json_extract(facts, '$.image') NOT NULL;

    CREATE TABLE sitemaps (
        id INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
        status INTEGER NOT NULL,
        fault TEXT,
        body BLOB                      -- compressed, and kept only while an audit needs it
    );

    CREATE TABLE audit_findings (finding TEXT NOT NULL);  -- of the last audit
    """,
    """
    -- The queue
    ALTER TABLE checks ADD COLUMN checked_at INTEGER NOT NULL DEFAULT 0;
    UPDATE checks SET checked_at = good_until - 7 * 86400;
    ALTER TABLE checks ADD COLUMN stable_url TEXT;  -- only if the URL has a part that rotates
    CREATE INDEX stable_checks ON checks (stable_url, good_until) WHERE stable_url NOT NULL;
    ALTER TABLE runs ADD COLUMN videos_left INTEGER;  -- an estimate, after a limited run
    ALTER TABLE runs ADD COLUMN lastmod TEXT;         -- what it showed about the sitemaps' dates
    ALTER TABLE runs ADD COLUMN skipped INTEGER;      -- pages that --trust-lastmod left out

    -- Pages and their videos
    DROP INDEX page_images;
    -- A sighting's valid values move into an object of their own.
    UPDATE sightings SET videos = (
        SELECT json_group_array(json_set(video.value, '$.sightings', json((
            SELECT json_group_array(json_set(
                json_remove(value, '$.values', '$.thumbnails', '$.rejected', '$.broadcast'),
                '$.fields',
                json_remove(value, '$.syntax', '$.via', '$.region', '$.hidden', '$.ignored',
                            '$.raw', '$.clues')
            )) FROM json_each(video.value, '$.sightings')
        )))) FROM json_each(videos) AS video
    );

    -- Checks and frames

    -- Search engines
    CREATE TABLE submitted_pages (     -- those that IndexNow has accepted
        output_url TEXT NOT NULL,
        url TEXT NOT NULL,
        digest TEXT,                   -- of the page's entry, as it was then
        PRIMARY KEY (output_url, url)
    ) WITHOUT ROWID;

    CREATE TABLE url_inspections (
        url TEXT PRIMARY KEY,
        attempted_at INTEGER NOT NULL,
        result TEXT                    -- NULL if every attempt failed
    ) WITHOUT ROWID;

    -- Audits
    -- The errors and warnings that were reported: by the audit, or by the crawl to a destination.
    ALTER TABLE audit_findings RENAME TO known_findings;
    ALTER TABLE known_findings ADD COLUMN scope TEXT NOT NULL DEFAULT 'audit';
    CREATE TABLE audit_videos (video TEXT NOT NULL);  -- each video's status in the last audit
    CREATE TABLE audit_pages (url TEXT PRIMARY KEY) WITHOUT ROWID;  -- those that it had read

    -- Destinations. Only the main state file of a site has any.
    CREATE TABLE destinations (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE published_entries (
        destination TEXT NOT NULL,
        loc TEXT NOT NULL,
        entry TEXT NOT NULL,
        PRIMARY KEY (destination, loc)
    );

    -- The settings and history of version 1 named no destination. They wait under an empty id
    -- for the next crawl. Its --sitemap URLs may hold passwords, and were never used again.
    PRAGMA secure_delete = ON;
    INSERT INTO destinations
    SELECT '', json_object(
        'id', '',
        'attempted', json_object('settings', json_remove(value, '$.sitemap')),
        'history', json((
            SELECT json_group_array(json_object(
                'at', started_at, 'before', iif(is_first, 0, published + lost),
                'worsened', iif(is_first, 0, lost), 'gained', gained))
            FROM (
                SELECT *, max(0, published + lost - lag(published, 1, published + lost)
                                                    OVER (ORDER BY id)) AS gained,
                       -- --force cleared the history, so the first run's losses were accepted.
                       row_number() OVER (ORDER BY id) = 1 AS is_first
                FROM runs WHERE published NOT NULL ORDER BY id)
        ))
    ) FROM meta WHERE key = 'crawl-settings';
    INSERT INTO meta SELECT 'audit-setup', json_object('settings', json_remove(value, '$.sitemap'))
        FROM meta WHERE key = 'audit-settings';
    INSERT INTO meta SELECT 'version-1-view', value
        FROM meta WHERE key IN ('crawl-recipe', 'audit-recipe') ORDER BY key DESC LIMIT 1;
    DELETE FROM meta
        WHERE key IN ('crawl-settings', 'audit-settings', 'crawl-recipe', 'audit-recipe');
    PRAGMA secure_delete = OFF;
    """,
    """
    CREATE TABLE results (             -- of the latest crawl
        loc TEXT NOT NULL,
        reason TEXT,                   -- NULL if the video is listed on this page
        result TEXT NOT NULL
    );
    CREATE INDEX results_by_loc ON results (loc);
    CREATE TABLE result_findings (finding TEXT NOT NULL);

    -- A value that was left out becomes a fault like any other.
    UPDATE sightings SET videos = (
        SELECT json_group_array(json_set(video.value, '$.sightings', json((
            SELECT json_group_array(iif(
                json_extract(one.value, '$.fields.rejected') IS NULL, json(one.value),
                json_set(one.value, '$.fields.rejected', json((
                    SELECT json_group_array(json_object(
                        'rule', 'invalid-value', 'value', json_extract(value, '$.value'),
                        'detail',
                        json_extract(value, '$.field') || ' ' || json_extract(value, '$.why')
                    )) FROM json_each(one.value, '$.fields.rejected')
                )))
            )) FROM json_each(video.value, '$.sightings') AS one
        )))) FROM json_each(videos) AS video
    ) WHERE videos LIKE '%"rejected":%';

    -- A video may have several broadcasts.
    UPDATE sightings SET videos = (
        SELECT json_group_array(json_set(video.value, '$.sightings', json((
            SELECT json_group_array(iif(
                json_extract(one.value, '$.fields.broadcast') IS NULL, json(one.value),
                json_set(one.value, '$.fields.values.broadcasts', json_array(json_object(
                    'start', json_extract(one.value, '$.fields.broadcast[0]'),
                    'end', json_extract(one.value, '$.fields.broadcast[1]')
                )))
            )) FROM json_each(video.value, '$.sightings') AS one
        )))) FROM json_each(videos) AS video
    ) WHERE videos LIKE '%"broadcast":%';

    ALTER TABLE runs ADD COLUMN closed INTEGER NOT NULL DEFAULT 0;  -- pages that robots.txt closed

    -- crawler/run/upgrade.py moves these into the tables below, and drops them.
    ALTER TABLE destinations RENAME TO old_destinations;
    ALTER TABLE published_entries RENAME TO old_entries;
    ALTER TABLE known_findings RENAME TO old_findings;
    ALTER TABLE audit_videos RENAME TO old_audit_videos;
    ALTER TABLE audit_pages RENAME TO old_audit_pages;

    -- Only the main state file of a site has rows in the rest.
    CREATE TABLE stores (
        hash TEXT PRIMARY KEY,         -- of the settings that change what is seen
        suffix TEXT NOT NULL,          -- of its file's name; empty for the main file
        used_at INTEGER NOT NULL
    );
    CREATE TABLE files (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE listings (            -- what the files list; equal files share their rows
        snapshot TEXT NOT NULL,
        loc TEXT NOT NULL,
        key TEXT NOT NULL,
        listing TEXT NOT NULL
    );
    CREATE INDEX listings_by_snapshot ON listings (snapshot);
    CREATE TABLE history (at INTEGER NOT NULL, run TEXT NOT NULL);

    -- A scope is one series of audits, or the crawls to one file.
    CREATE TABLE known_findings (scope TEXT NOT NULL, finding TEXT NOT NULL);
    CREATE TABLE audit_videos (scope TEXT NOT NULL, video TEXT NOT NULL);
    CREATE TABLE audit_pages (
        scope TEXT NOT NULL,
        url TEXT NOT NULL,
        PRIMARY KEY (scope, url)
    ) WITHOUT ROWID;
    """,
)
