"""A session for each kind of database, with its dialect and its quickest way to send rows."""
