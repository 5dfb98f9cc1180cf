"""The one form of the API's errors."""

from collections.abc import Sequence

from django.http import JsonResponse

from trees.base.errors import Problem


def refusal(status: int, message: str, problems: Sequence[Problem] = ()) -> JsonResponse:
    each = [
        {"field": ".".join(map(str, problem.path)) or None, "message": problem.message}
        for problem in problems or [Problem(message)]
    ]
    return JsonResponse({"error": message, "field": each[0]["field"], "problems": each}, status=status)
