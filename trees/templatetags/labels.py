from collections.abc import Mapping

from django import template

from trees.base.wording import brief
from trees.forms.labels import on_one_line

register = template.Library()
register.filter(brief)


@register.filter
def labelled(value: str, labels: Mapping[str, str]) -> str:
    """The user's label for a value, or else the value. The keys are as forms carry them."""
    return brief(labels.get(on_one_line(value), value))
