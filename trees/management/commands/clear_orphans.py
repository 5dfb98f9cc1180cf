from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand
from django.template.defaultfilters import filesizeformat

from trees.models.storage import clear_orphans, orphans


class Command(BaseCommand):
    help = "Remove stored files that belong to nothing. Those of work under way stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="List them, and remove nothing.")

    def handle(self, *args: Any, **options: Any) -> str:
        if options["dry_run"]:
            return "\n".join(map(str, orphans())) or "There are no orphaned files."
        return f"Freed {filesizeformat(clear_orphans())}."
