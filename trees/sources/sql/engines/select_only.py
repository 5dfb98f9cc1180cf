"""A user's query, accepted only if it is one SELECT that just reads."""

import re
from collections.abc import Sequence
from itertools import pairwise

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from trees.base.errors import InputError

_LONGEST = 100_000
_CHANGING = (exp.DML, exp.DDL, exp.Drop, exp.Command, exp.Into, exp.Lock, exp.QueryTransform)
# A read-only transaction lets these act on the server, its files or its other sessions.
_ACTING = re.compile(
    r"load_file|get_lock|sys_exec|sys_eval|set_config|setseed|dblink\w*|lo_(import|export)|query_to_xml\w*"
    r"|ts_stat|ts_rewrite|pg_(?!typeof$|sleep$|column_size$|size_pretty$)\w+|(try_)?reflect|java_method",
    re.IGNORECASE,
)


def checked_select(query: str, dialect: str) -> str:
    """The query as typed, less its comments and final semicolon, fit to stand in brackets."""
    if len(query) > _LONGEST or "\0" in query:
        raise InputError(f"A query can have at most {_LONGEST:,} characters, and no NUL among them.")
    reader = sqlglot.Dialect.get_or_raise(dialect)
    try:
        tokens = [token for token in reader.tokenize(query) if token.token_type != TokenType.HINT]
        while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
            tokens.pop()
        _check_tokens(query, tokens, dialect)
        statement = reader.parser().parse(tokens, query)[0]
    except ParseError as error:
        where = error.errors[0] if error.errors else {}
        raise InputError(
            f"The query is not a SELECT that can be read: see line {where.get('line', 1)}, "
            f"near “{where.get('highlight', '')}”."
        ) from None
    except (SqlglotError, RecursionError):
        raise InputError("The query cannot be read. Is a quote, bracket or comment left open?") from None
    if not isinstance(statement, exp.Query) or statement.find(*_CHANGING):
        raise InputError("The query must be one SELECT that neither changes nor locks anything.")
    # Servers disagree on where a comment ends, so they see only the words that were checked.
    return query[tokens[0].start : tokens[0].end + 1] + "".join(
        _space(query[before.end + 1 : token.start]) + query[token.start : token.end + 1]
        for before, token in pairwise(tokens)
        if token.start > before.end  # 1L is several tokens in one place
    )


def _space(gap: str) -> str:
    return "\n" if "\n" in gap else " " if gap else ""


def _check_tokens(query: str, tokens: Sequence[Token], dialect: str) -> None:
    kinds = {token.token_type for token in tokens}
    starts = (TokenType.SELECT, TokenType.WITH, TokenType.L_PAREN)
    if not tokens or tokens[0].token_type not in starts or kinds & {TokenType.SEMICOLON, TokenType.INTO}:
        raise InputError("The query must be one SELECT, with no INTO and no second statement.")
    for name, after in pairwise(tokens):
        if after.token_type == TokenType.L_PAREN and _ACTING.fullmatch(name.text):
            raise InputError(f"The query may only read data, so it cannot call {name.text}.")
    words = [query[token.start : token.end + 1] for token in tokens]
    if dialect == "postgres" and re.search(r'u&"', query, re.IGNORECASE):
        raise InputError('Write names in the query as they are, without U&"..." escapes.')
    if dialect == "mysql":
        ends, begins = [-1, *(token.end for token in tokens)], [*(token.start for token in tokens), None]
        if any(re.search(r"/\*M?!", query[end + 1 : begin]) for end, begin in zip(ends, begins, strict=True)):
            raise InputError("The query cannot hold an executable comment (/*! ... */).")
        # Where such a text ends depends on the server's ANSI_QUOTES.
        if any(word.startswith('"') and "\\" in word for word in words):
            raise InputError("In the query, put text that has a backslash in single quotes.")
