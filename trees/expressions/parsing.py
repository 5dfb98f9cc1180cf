"""Text -> sqlglot's tree of its syntax."""

import re
from functools import lru_cache
from itertools import pairwise

from sqlglot import exp
from sqlglot.dialects.sqlite import SQLite
from sqlglot.errors import ParseError, TokenError
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType

from trees.expressions.errors import MistakeError, Span
from trees.expressions.quoting import KEYWORDS

# Put before a function's name, so that sqlglot leaves its arguments as they were typed.
CALL = "call_"
_MOST_BRACKETS = 20
_NO_OPERATOR = 'An operator is missing here. A name with spaces goes in double quotes, as "net income".'
_SIGNS = {"≥": TokenType.GTE, "≤": TokenType.LTE, "≠": TokenType.NEQ}
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|--.*|(?P<open>['"`[])|(?P<curly>[‘’“”])|[≥≤≠]""")
_OTHER_SIGNS = {
    "&": "Write AND.",
    "&&": "Write AND.",
    "|": "Write OR.",
    "!": "Write NOT.",
    "^": "Write POWER(x, y).",
    "**": "Write POWER(x, y).",
    ";": "Give one expression, with no semicolon.",
}
_SIGNS_IN_USE = {*"(),.+-*/%=<>", "==", "<>", "!=", "<=", ">=", "||", "::", *_SIGNS}


@lru_cache(maxsize=256)
def parse(text: str) -> exp.Expr:
    """The tree is shared, so it must not be changed."""
    tokens = _tokens(text)
    if not tokens:
        raise MistakeError("The expression is empty.")
    last = tokens[-1].start, tokens[-1].end + 1
    try:
        (tree,) = Parser().parse(tokens, text)
    except ParseError as error:
        found = error.errors[0] if error.errors else {}
        at = next((t for t in tokens if (t.line, t.col) == (found.get("line"), found.get("col"))), tokens[-1])
        reason = "Something is missing here, or out of place."
        if "END after CASE" in str(found.get("description")):
            reason = "A CASE goes: CASE WHEN ... THEN ... ELSE ... END."
        for one, other in pairwise(tokens):
            if {one.token_type, other.token_type} <= {TokenType.VAR, TokenType.IDENTIFIER}:
                at, reason = other, _NO_OPERATOR
                break
        raise MistakeError(reason, (at.start, at.end + 1)) from None
    except RecursionError:
        raise MistakeError("The expression is nested too deeply.") from None
    if tree is None or isinstance(tree, exp.Alias):
        raise MistakeError(_NO_OPERATOR, span_of(tree.args["alias"]) if tree else last)
    return tree


def span_of(tree: exp.Expr) -> Span | None:
    """From its first name or value to its last."""
    ends = [(each.meta["start"], each.meta["end"] + 1) for each in tree.walk() if "start" in each.meta]
    return (min(ends)[0], max(end for _, end in ends)) if ends else None


def name_of(column: exp.Column) -> str:
    """R writes names with full stops."""
    return ".".join(part.name for part in column.parts)


def names_in(text: str) -> list[str]:
    """The columns that it may mean; none if it cannot be read."""
    try:
        return [name_of(column) for column in parse(text).find_all(exp.Column)]
    except MistakeError:
        return []


def _tokens(text: str) -> list[Token]:
    def plain(found: re.Match[str]) -> str:
        if found["open"]:
            raise MistakeError("This quote is never closed.", (found.start(), len(text)))
        if found["curly"]:
            raise MistakeError("Use a straight quote: ' around text, \" around a name.", found.span())
        return "%" if found[0] in _SIGNS else found[0]  # any sign of one character, to keep the positions

    try:
        tokens = SQLite().tokenize(_QUOTED.sub(plain, text))  # it takes "name", `name` and [name]
    except TokenError:
        raise MistakeError("The expression cannot be read. Is a quote or a comment left open?") from None
    opened: list[Token] = []
    for i, token in enumerate(tokens):
        typed = text[token.start : token.end + 1]
        _retype(token, typed, tokens[i - 1] if i else None, tokens[i + 1 : i + 3])
        if typed == "(":
            opened.append(token)
        if len(opened) > _MOST_BRACKETS:
            raise MistakeError(f"Brackets may be {_MOST_BRACKETS} deep.", (token.start, token.end + 1))
        if typed == ")" and not (opened and opened.pop()):
            raise MistakeError("This bracket was never opened.", (token.start, token.end + 1))
    if opened:
        raise MistakeError("This bracket is never closed.", (opened[-1].start, opened[-1].end + 1))
    return tokens


def _retype(token: Token, typed: str, before: Token | None, after: list[Token]) -> None:
    """So that a column may be called `default`, `order` or `date`."""
    span, word = (token.start, token.end + 1), typed.upper()
    following = after[0].token_type if after else None
    if token.token_type in (TokenType.STRING, TokenType.NUMBER, TokenType.IDENTIFIER):
        return
    if typed in _SIGNS:
        token.token_type = _SIGNS[typed]
    elif word == "SELECT":
        raise MistakeError("Give just the condition or the formula, with no SELECT.", span)
    elif not (typed[:1].isalnum() or typed[:1] == "_" or not typed.isascii()):
        if typed not in _SIGNS_IN_USE:
            raise MistakeError(_OTHER_SIGNS.get(typed, "This sign has no meaning here."), span)
    elif word in KEYWORDS or (before and before.token_type in (TokenType.ALIAS, TokenType.DCOLON)):
        return
    elif following == TokenType.L_PAREN:
        if word not in ("CAST", "EXTRACT"):
            token.token_type, token.text = TokenType.VAR, CALL + word
    elif word == "WHERE" and not before:
        raise MistakeError("Give just the condition, with no WHERE.", span)
    elif following in (TokenType.STRING, TokenType.NUMBER) and word in ("DATE", "TIMESTAMP", "INTERVAL"):
        return
    else:
        is_syntax = token.token_type != TokenType.VAR or word in Parser.NO_PAREN_FUNCTION_PARSERS
        token.token_type, token.text = TokenType.IDENTIFIER if is_syntax else TokenType.VAR, typed
