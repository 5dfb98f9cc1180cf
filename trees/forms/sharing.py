"""Choosing whom to share a dataset with."""

from django import forms
from django.contrib.auth.models import Group, User
from django.http import QueryDict

from trees.models import Dataset
from trees.models.access import SHAREABLE


class AccessForm(forms.Form):
    """How much a share allows."""

    access = forms.TypedChoiceField(choices=SHAREABLE, coerce=int)


class ShareForm(AccessForm):
    """A new share of a dataset, with a person or a group."""

    who = forms.ChoiceField(label="Person or group")

    def __init__(self, data: QueryDict | None, dataset: Dataset) -> None:
        super().__init__(data, label_suffix="")
        self.dataset = dataset
        users = User.objects.filter(is_active=True).exclude(pk=dataset.owner_id).order_by("username")
        offered = {
            "People": [(f"user_id:{pk}", name) for pk, name in users.values_list("pk", "username")],
            "Groups": [(f"group_id:{group.pk}", group.name) for group in Group.objects.order_by("name")],
        }
        sections = [section for section in offered.items() if section[1]]
        self.has_anyone = bool(sections)
        self.fields["who"].choices = [("", "Choose…"), *sections]  # type: ignore[attr-defined]

    def save(self) -> None:
        field, pk = self.cleaned_data["who"].split(":")
        self.dataset.shares.update_or_create(defaults={"access": self.cleaned_data["access"]}, **{field: pk})
