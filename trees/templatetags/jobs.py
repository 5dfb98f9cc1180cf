from django import template
from django.urls import reverse

from trees.models import Job

register = template.Library()


@register.simple_tag
def job_url(job: Job, action: str) -> str:
    """The address of an action that every kind of job has: status, cancel or delete."""
    return reverse(f"{job._meta.model_name}-{action}", args=[job.pk])
