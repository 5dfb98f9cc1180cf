"""The language of `where`, `derived` and `holdout_where`: a small subset of SQL, as a typed tree."""
