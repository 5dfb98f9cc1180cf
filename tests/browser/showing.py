"""Shows a hand-made result with the real server's files and policy."""

import re

from django.template import engines
from django.template.loader import render_to_string
from django.test import RequestFactory

from chaidweb.middleware import POLICY
from trees.reports.origins import named_trees
from trees.reports.pages.node_page import node_context
from trees.reports.pages.page import result_context
from trees.views.common import nodes_asked

PAGE = """{% extends "runs/detail.html" %}{% block width %}wide{% endblock %}
{% block content %}{% include "result/result.html" %}{% endblock %}"""
HEADERS = {"Content-Security-Policy": POLICY, "Content-Type": "text/html; charset=utf-8"}


def show_result(page, result, fragment=""):
    """Gives its nodes."""

    def panel(route):
        side, node = map(int, route.request.url.split("/")[-3:-1])
        context = node_context(result, side, named_trees(result)[side][1].tree.nodes[node])
        route.fulfill(body=render_to_string("result/node.html", context), headers=HEADERS)

    def trees(route):
        sent = result_context(result, nodes_asked(RequestFactory().get(route.request.url)))
        sent["node_urls"] = ["/node-under-test/0/", "/node-under-test/1/"]
        route.fulfill(body=engines["django"].from_string(PAGE).render(sent), headers=HEADERS)

    page.route("**/node-under-test/**", panel)
    page.route(re.compile("/result-under-test"), trees)
    page.goto(f"/result-under-test{fragment}")
    return page.get_by_role("treeitem")
