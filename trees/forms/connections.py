"""Forms that describe a database, and choose what to read from it."""

import json
from typing import Any, ClassVar

from django import forms

from trees.base.errors import InputError
from trees.forms.numbers import WholeNumberField
from trees.models import Connection
from trees.models.encryption import encrypt
from trees.sources.sql.address import DEFAULT_PORTS, Address

# A stored password goes only where it was typed for, and no less safely.
_DESTINATION = ("engine", "host", "port", "user", "tls", "master")
_NOT_FOR_SPARK = {"host": "", "port": None, "database": "", "user": "", "tls": "prefer"}


class ConnectionForm(forms.ModelForm):  # type: ignore[type-arg]
    """A database's address and account. It stores the password encrypted."""

    password = forms.CharField(
        required=False, strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    no_password = forms.BooleanField(label="Use no password", required=False)

    class Meta:
        model = Connection
        fields = ("name", "engine", "host", "port", "database", "user", "tls", "master", "time_limit")
        field_classes: ClassVar = dict.fromkeys(("port", "time_limit"), WholeNumberField)
        help_texts: ClassVar = {
            "name": "Optional. How lists show it.",
            "user": "An account that can only read is enough.",
            "master": "A master, spark://host:7077, or Spark Connect, sc://host:15002.",
            "time_limit": "For each query of a snapshot or a run.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        self.fields["name"].required = False
        self.fields["port"].widget.attrs["data-defaults"] = json.dumps(DEFAULT_PORTS)
        self.fields["password"].help_text = "Stored encrypted, and never shown again."
        if self.instance.encrypted_password:
            self.fields["password"].widget.attrs["placeholder"] = "Unchanged"

    def clean(self) -> None:
        values = self.cleaned_data
        if self.errors:
            return
        if values["engine"] == "spark":
            self._clean_cluster(values)
        else:
            self._clean_server(values)
        if not self.errors:
            self._clean_password(values)
            values["name"] = values["name"] or values["database"] or values["master"]

    def _clean_cluster(self, values: dict[str, Any]) -> None:
        values |= _NOT_FOR_SPARK
        text = values["master"]
        try:
            address = Address.parse(text if "://" in text else f"spark://{text}")
            Address("spark", master=address.master)
        except InputError:
            self.add_error("master", "Give an address such as spark://host:7077 or sc://host:15002.")
        else:
            # Spark Connect's addresses may hold a token.
            values |= {"master": str(address), "password": address.password or values["password"]}

    def _clean_server(self, values: dict[str, Any]) -> None:
        values["master"] = ""
        try:
            Address(values["engine"], values["host"], database="any")
        except InputError:
            self.add_error("host", "Give the host's name or number alone, such as db.example.org.")
        else:
            if values["host"].count(":") == 1:
                self.add_error("host", "The port has a box of its own.")
        if not values["database"]:
            self.add_error("database", "Give the database's name.")

    def _clean_password(self, values: dict[str, Any]) -> None:
        if values["password"] or values["no_password"]:
            self.instance.encrypted_password = encrypt(values["password"])
        elif self.instance.encrypted_password and any(values[n] != self.initial[n] for n in _DESTINATION):
            self.add_error("password", "You changed where or how it connects, so type the password again.")


class RelationForm(forms.Form):
    """Which of a connection's tables to read, or else a query, and whether in place."""

    table = forms.CharField(required=False, strip=False)
    query = forms.CharField(
        required=False,
        widget=forms.Textarea(
            {"rows": 4, "spellcheck": "false", "aria-label": "Query", "placeholder": "SELECT … FROM …"}
        ),
    )
    in_place = forms.BooleanField(required=False)

    @property
    def relation(self) -> tuple[str, str]:
        """The table and the query, of which at most one is not empty."""
        if not self.is_valid():
            return "", ""
        query = self.cleaned_data["query"].replace("\r\n", "\n")
        return ("", query) if query else (self.cleaned_data["table"], "")
