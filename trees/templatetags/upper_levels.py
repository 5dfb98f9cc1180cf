"""The part of a huge tree that goes into its page."""

from django import template

from trees.reports.pages.upper_levels import upper_levels

register = template.Library()
register.filter(upper_levels)
