"""What a user can do, whichever way the request has come. Views only turn requests into these calls.

An operation takes the user, the ids of what it acts on, and plain values. It checks the user's access and
the values itself, and raises

- `Http404` for what does not exist, or may not be seen by this user;
- `PermissionDenied` for what they may see but not do;
- `InputError`, which names the field at fault, for what cannot work;
- `DamagedError` for a stored file that is lost, which `RefusalMiddleware` then mends.
"""
