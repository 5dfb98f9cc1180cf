from collections.abc import Mapping

from django import template

from trees.forms.labels import on_one_line

register = template.Library()


@register.filter
def labelled(value: str, labels: Mapping[str, str]) -> str:
    """The user's label for a value, or else the value. The keys are as forms carry them."""
    return labels.get(on_one_line(value), value)
