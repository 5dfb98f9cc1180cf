"""The WSGI application: Django, behind WhiteNoise for the static files."""

import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from whitenoise import WhiteNoise

from chaidweb import assets

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chaidweb.settings")

_django = get_wsgi_application()
assets.collect()
application = WhiteNoise(
    _django, settings.STATIC_ROOT, settings.STATIC_URL, immutable_file_test=lambda path, url: True
)
