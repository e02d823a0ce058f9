"""Questions about a whole design: other settings, measures of a fight, and the playtest."""
