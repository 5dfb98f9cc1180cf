"""The Celery app: `celery -A chaidweb.celery worker`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chaidweb.settings")

app = Celery("chaidweb", include=["trees.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # for the web server's threads: the current app is set only in this one
