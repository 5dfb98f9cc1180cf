"""The HTTP API. Like the pages, it only turns requests into operations.

Calls come through `chaidweb.api_gate`, which loads this package, and django-ninja, at the first of them.
"""
