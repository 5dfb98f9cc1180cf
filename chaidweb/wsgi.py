"""The WSGI application. The static files are gathered first, as WhiteNoise lists them once."""

import os

import django
from django.core.wsgi import get_wsgi_application

from chaidweb import assets

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chaidweb.settings")

django.setup()
assets.collect()
application = get_wsgi_application()
