"""The Django app, and below it the Django-free packages that it is built on."""
