from importlib import import_module

from django.apps import AppConfig


class ChaidwebConfig(AppConfig):
    """Loads the Celery app with Django, so that any process can send a task."""

    name = "chaidweb"

    def ready(self) -> None:
        # Here and not in the package's __init__, so that `import chaidweb` loads neither Django nor Celery.
        import_module("chaidweb.celery")
