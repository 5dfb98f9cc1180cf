"""The classic top-down drawing of a tree, as boxes of text in pixels, for SVG and slides to paint."""

from collections.abc import Callable, Mapping
from math import ceil
from typing import NamedTuple

import wcwidth

from trees.analysis.result import Result
from trees.base.wording import printable
from trees.reports import wording
from trees.reports.cards import card, class_bands
from trees.reports.line_breaks import broken, longest_piece
from trees.reports.places import Places, Shown, places, strips
from trees.tree.nodes import Node

INK, MUTED, ACCENT, CAUTION = "#1b2530", "#586574", "#1f5f8b", "#805200"
WHITE, TINT, BORDER, RULE = "#ffffff", "#e8f1f8", "#a6afba", "#8793a1"
# Those of the page, in static/result/trees.css.
_CLASSES = ("#2b72a8", "#e8a33d", "#3a9e84", "#c9603a", "#86c1e6", "#b674a4", "#e3d65c", "#a6afba")
_STEPS = ("#dbe9f4", "#b9d5ea", "#93bddd", "#6ba2cc", "#4785b7", "#2b689c", "#194c7a", "#0d3052")
_BANDS = {
    "band-rest": "#d5dde5",
    **{f"band-{i}": colour for i, colour in enumerate(_CLASSES)},
    **{f"band-step-{i}": colour for i, colour in enumerate(_STEPS)},
}

FONT_SIZE, LEADING, PADDING = 12, 15, 4
_LEAST_FONT = 9
_CARD_WIDTH, _WIDEST_CARD = 164, 236
_GAP, _BAR_HEIGHT, _DROP = 10, 6, 28
_INSET = 7
_DIGIT = 0.57 * FONT_SIZE
_OVERVIEW_COLUMN, _OVERVIEW_GAP = 30, 3


class TextLine(NamedTuple):
    """One line of text in a box."""

    text: str
    bold: bool = False
    colour: str = INK
    size: float = FONT_SIZE
    figures: tuple[tuple[str, float], ...] = ()  # each ends this far from the box's left edge
    swatch: str = ""  # the colour of a square before the text


class Box(NamedTuple):
    """A rectangle of a drawing, with its text."""

    x: float
    y: float
    width: float
    height: float
    lines: tuple[TextLine, ...] = ()
    fill: str = ""
    stroke: str = ""
    inset: float = 0  # of text that starts at the top left; without one it is centred both ways

    @property
    def middle(self) -> float:
        return self.x + self.width / 2

    @property
    def bottom(self) -> float:
        return self.y + self.height


class Card(NamedTuple):
    """One node. Its link arrives at the first box, and those of its children leave from the last."""

    node: Node
    boxes: tuple[Box, ...]  # from the top down
    parent: int | None  # the position of its card


class Drawing(NamedTuple):
    """A tree laid out, in pixels."""

    width: float
    height: float
    cards: list[Card]

    def link(self, child: Card) -> tuple[Box, float, Box]:
        """Where a link starts, the height at which it runs across, and where it ends."""
        assert child.parent is not None
        return self.cards[child.parent].boxes[-1], child.boxes[0].y - _DROP / 2, child.boxes[0]


def _column_width(text: str, size: float) -> float:
    """No font is at hand, so a column of wcwidth is taken as a broad letter, and more for capitals."""
    return size * (0.56 + 0.2 * sum(map(str.isupper, text)) / (len(text) or 1))


def wrapped(text: str, width: float, size: float = FONT_SIZE, most: int | None = None) -> list[str]:
    """In at most `most` lines, and with no word broken."""
    text = printable(text)
    columns = max(3, int(width / _column_width(text, size)))
    if wcwidth.width(text) <= columns:
        return [text]
    if most == 1:
        return [wcwidth.clip(text, 0, columns - 1).rstrip() + "…"]
    return broken(text, columns, most)


def _lines(text: str, width: float, most: int, style: TextLine) -> list[TextLine]:
    """In smaller letters, if that spares a long word from being cut short."""
    text = printable(text)
    fitting = (width - 1) / (_column_width(text, 1) * max(1, longest_piece(text)))
    size = min(style.size, max(fitting, _LEAST_FONT))
    return [style._replace(text=part, size=size) for part in wrapped(text, width, size, most)]


def _text_height(lines: tuple[TextLine, ...]) -> float:
    return len(lines) * LEADING + 2 * PADDING


class _Parts(NamedTuple):
    """What a card holds, before it has a place."""

    width: float
    head: tuple[TextLine, ...]
    body: Box
    bar: tuple[tuple[float, str], ...]  # shares and their colours
    foot: tuple[TextLine, ...]


def _arrange(top: Shown, placed: Places, pitch: float, parts_of: Callable[[Shown], _Parts]) -> Drawing:
    cards: list[Card] = []
    level: list[tuple[Shown, int | None]] = [(top, None)]
    y = 1.0
    while level:
        parts = [parts_of(shown) for shown, _ in level]
        head_height = max(_text_height(each.head) if each.head else 0 for each in parts)
        below: list[tuple[Shown, int | None]] = []
        for (shown, parent), each in zip(level, parts, strict=True):
            x = placed.middles[shown.node.id] * pitch - each.width / 2
            cards.append(Card(shown.node, _stack(each, x, y, head_height), parent))
            below += [(child, len(cards) - 1) for child in shown.children]
        y = max(each.boxes[-1].bottom for each in cards[-len(level) :]) + _DROP
        level = below
    return Drawing(placed.columns * pitch, y - _DROP + 1, cards)


def _stack(parts: _Parts, x: float, y: float, head_height: float) -> tuple[Box, ...]:
    boxes = [Box(x, y, parts.width, head_height, parts.head, TINT, BORDER)] if parts.head else []
    height = _text_height(parts.body.lines) + (_BAR_HEIGHT + PADDING if parts.bar else 0)
    body = parts.body._replace(x=x, y=y + head_height, width=parts.width, height=height)
    boxes.append(body)
    left, length = x + _INSET, parts.width - 2 * _INSET
    for share, colour in parts.bar:
        if share:
            boxes.append(
                Box(left, body.bottom - _BAR_HEIGHT - _INSET, share * length, _BAR_HEIGHT, fill=colour)
            )
        left += share * length
    if parts.foot:
        boxes.append(Box(x, body.bottom, parts.width, _text_height(parts.foot), parts.foot))
    return tuple(boxes)


def _measures(result: Result) -> tuple[float, float, float]:
    """A card's width, which grows with its class labels; the room for those; and that for its counts."""
    counts = _DIGIT * len(wording.count(result.tree.root.summary.n)) + 5
    taken = 2 * _INSET + 7.5 * _DIGIT + counts  # by a swatch and a percentage too
    labels = [printable(band["label"]) for band in class_bands(result.tree, result.focus)]
    wanted = max([5 * _DIGIT, *(wcwidth.width(each) * _column_width(each, FONT_SIZE) for each in labels)])
    width = min(max(_CARD_WIDTH, ceil(taken + wanted) + 1), _WIDEST_CARD)
    return width, width - taken, counts


def draw(result: Result, top: Shown | None = None, onward: Mapping[int, str] | None = None) -> Drawing:
    """By default the whole tree. `onward` says where a node that is shown without its children goes on."""
    tree, focus = result.tree, result.focus
    bands = class_bands(tree, focus)
    width, label_width, counts_width = _measures(result)
    inner, end = width - 2 * _INSET, width - _INSET
    shares_end = end - counts_width
    small = TextLine("", colour=MUTED, size=FONT_SIZE - 1)

    def parts_of(shown: Shown) -> _Parts:
        node, summary = shown.node, shown.node.summary
        values = card(tree, node, result.settings, focus, sampled=result.full is None)
        body = _lines(node.name, inner, 3, TextLine("", True, ACCENT)) if node.name else []
        body.append(
            TextLine(
                f"Node {node.id}",
                colour=MUTED,
                figures=((values["share"], shares_end), (values["size"], end)),
            )
        )
        bar = []
        for band in bands:
            n, colour = sum(summary.counts[code] for code in band["classes"]), _BANDS[band["colour"]]
            share = n / summary.n if summary.n else 0
            figures = ((wording.percent(share), shares_end), (wording.count(n), end))
            style = TextLine("", values["predicts"] in band["classes"], swatch=colour)
            first, *rest = _lines(band["label"], label_width, 3, style) or [style]
            body += [first._replace(figures=figures), *(line._replace(swatch=WHITE) for line in rest)]
            bar.append((share, colour))
        if focus is None:
            for name, value in (("Mean", summary.mean), ("SD", summary.sd)):
                figure = wording.number(value, tree.root.summary.sd)
                body.append(TextLine(name, name == "Mean", figures=((figure, end),)))
        if "interval" in values:
            body += _lines(f"95%: {values['interval']}", inner, 2, small)
        if "test" in values:
            tested = f"Test: {' '.join(values['test']['outcome']).strip()}"
            body += _lines(tested, inner, 2, small._replace(colour=CAUTION if values["weak"] else MUTED))
        if node.edited:
            body.append(small._replace(text="Edited by hand", colour=CAUTION))
        foot = []
        if split := values.get("split"):
            foot = _lines(split["predictor"], width, 3, TextLine("", True, ACCENT))
            if shown.children:
                (statistic, df, *_), p = split["test"], split["p"]
                for text in (
                    ", ".join(filter(None, line)) for line in ((statistic, df), (p, split["basis"]))
                ):
                    foot += _lines(text, width, 2, small) if text else []
            elif onward:
                foot.append(small._replace(text=f"↓ {onward[node.id]}"))
        head = _lines(values["branch"], inner, 5, TextLine("", True))
        box = Box(0, 0, 0, 0, tuple(body), WHITE, BORDER, _INSET)
        return _Parts(width, tuple(head), box, tuple(bar), tuple(foot))

    top = top or Shown.down_to(tree.root)
    return _arrange(top, places(top), width + _GAP, parts_of)


def overview(result: Result, width: float) -> tuple[Drawing, str]:
    """As many levels as fit the width, in small boxes shaded by outcome; and a caption."""
    tree, focus = result.tree, result.focus
    levels = depth = tree.nodes[-1].depth
    while (top := Shown.down_to(tree.root, levels)).columns * _OVERVIEW_COLUMN > width * 1.25 and levels > 1:
        levels -= 1
    pitch = max(_OVERVIEW_COLUMN, width / top.columns)

    def outcome(node: Node) -> float:
        return node.summary.response(focus)

    low, high = min(map(outcome, tree.nodes)), max(map(outcome, tree.nodes))

    def parts_of(shown: Shown) -> _Parts:
        node, size = shown.node, FONT_SIZE - 1
        room = min(_CARD_WIDTH, shown.columns * pitch - _OVERVIEW_GAP)
        values = card(tree, node, result.settings, focus, sampled=False)
        step = round((len(_STEPS) - 2) * (outcome(node) - low) / (high - low or 1))
        ink = WHITE if step > 3 else INK
        figure = wording.number(outcome(node)) if focus is None else wording.percent(outcome(node), 0)
        fitted = min(size, (room - 2) / (0.72 * len(figure)))
        body = [TextLine(str(node.id), colour=ink, size=size - 1), TextLine(figure, True, ink, fitted)]
        if room > 2.5 * _OVERVIEW_COLUMN:
            body[1:1] = _lines(
                node.name or values["branch"], room - 4, 3, TextLine("", colour=ink, size=size)
            )
        foot = []
        if shown.children:
            foot = _lines(values["split"]["predictor"], room, 2, TextLine("", True, ACCENT, size - 1))
        return _Parts(room, (), Box(0, 0, 0, 0, tuple(body), _STEPS[step]), (), tuple(foot))

    subject = f"mean {tree.target.display_name}" if focus is None else f"rate of {tree.target.labels[focus]}"
    caption = f"Each node’s number and its {subject}; darker is higher."
    if levels < depth:
        caption += f" The first {wording.counted(levels, 'level')} of {depth}."
    return _arrange(top, strips(top), pitch, parts_of), caption
