"""The XML elements that a PMML document is made of."""

import re
from xml.etree.ElementTree import Element

from trees.base.errors import InputError
from trees.base.variable import number_label

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def new_element(tag: str, /, **attributes: str) -> Element:
    return Element(tag, {key: checked(value) for key, value in attributes.items()})


def checked(text: str) -> str:
    if _NOT_XML.search(text):
        raise InputError(f"PMML cannot hold {text!r}, which has a control character.")
    return text


def append(parent: Element, tag: str, /, **attributes: str) -> Element:
    parent.append(element := new_element(tag, **attributes))
    return element


def typed(*, is_text: bool) -> dict[str, str]:
    return {
        "optype": "categorical" if is_text else "continuous",
        "dataType": "string" if is_text else "double",
    }


def apply(function: str, *arguments: Element) -> Element:
    applied = Element("Apply", function=function)
    applied.extend(arguments)
    return applied


def constant(value: str | float) -> Element:
    found = Element("Constant", dataType="string" if isinstance(value, str) else "double")
    found.text = value if isinstance(value, str) else number_label(value)
    return found
