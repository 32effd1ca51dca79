"""Searches a few narrow variables exhaustively, by halving their ranges until a formula is false throughout each."""

from collections.abc import Callable
from typing import Any

import z3

Range = tuple[int, int]
# A node's place, what gives its range, and the places of its parts.
Step = tuple[int, Callable[..., Range], list[int]]
ANY_INTEGER = (-(2**600), 2**600)


def nodes_of(root: z3.ExprRef) -> list[z3.ExprRef]:
    """Each after its parts."""
    found: dict[int, z3.ExprRef] = {}

    def visit(node: z3.ExprRef) -> None:
        if node.get_id() not in found:
            for part in node.children():
                visit(part)
            found[node.get_id()] = node

    visit(root)
    return list(found.values())


def product(a: Range, b: Range) -> Range:
    corners = (a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1])
    return min(corners), max(corners)


def remainder(a: Range, divisor: Range) -> Range:
    by = divisor[0]
    return (a[0] % by, a[1] % by) if a[0] // by == a[1] // by else (0, by - 1)


# False is 0 and true is 1. Every divisor is a positive constant.
RANGE_OF: dict[str, Any] = {
    "+": lambda *parts: (sum(part[0] for part in parts), sum(part[1] for part in parts)),
    "*": product,
    "div": lambda a, divisor: (a[0] // divisor[0], a[1] // divisor[0]),
    "mod": remainder,
    "if": lambda test, a, b: a if test[0] else b if not test[1] else (min(a[0], b[0]), max(a[1], b[1])),
    "<=": lambda a, b: (a[1] <= b[0], a[0] <= b[1]),
    ">=": lambda a, b: (b[1] <= a[0], b[0] <= a[1]),
    "=": lambda a, b: (a[0] == a[1] == b[0] == b[1], a[0] <= b[1] and b[0] <= a[1]),
    "not": lambda a: (1 - a[1], 1 - a[0]),
    "and": lambda *parts: (min(part[0] for part in parts), min(part[1] for part in parts)),
    "or": lambda *parts: (max(part[0] for part in parts), max(part[1] for part in parts)),
}


def range_at_first(node: z3.ExprRef) -> Range:
    if z3.is_int_value(node):
        return node.as_long(), node.as_long()
    return (z3.is_true(node), not z3.is_false(node)) if z3.is_bool(node) else ANY_INTEGER


def search(formula: z3.BoolRef, variables: list[tuple[z3.ArithRef, int]]) -> list[int] | None:
    """Values for which the formula may hold, if any. Each variable comes with its bits, and is halved in turn."""
    nodes = nodes_of(z3.And(z3.simplify(formula), *(term >= 0 for term, _ in variables)))
    place = {node.get_id(): i for i, node in enumerate(nodes)}
    places = [place[term.get_id()] for term, _ in variables]

    def within(ranges: list[Range], steps: list[Step]) -> list[int] | None:
        for i, step, parts in steps:
            ranges[i] = step(*[ranges[part] for part in parts])
        if not ranges[-1][1]:
            return None
        wide = next((i for i in places if ranges[i][0] < ranges[i][1]), None)
        if wide is None:
            return [ranges[i][0] for i in places]
        unsettled = [step for step in steps if ranges[step[0]][0] < ranges[step[0]][1]]
        least, most = ranges[wide]
        middle = (least + most) // 2
        halves = ([*ranges[:wide], half, *ranges[wide + 1 :]] for half in ((least, middle), (middle + 1, most)))
        return next(filter(None, (within(half, unsettled) for half in halves)), None)

    whole = [range_at_first(node) for node in nodes]
    for i, (_, bits) in zip(places, variables, strict=True):
        whole[i] = (0, 2**bits - 1)
    known = [(i, node) for i, node in enumerate(nodes) if node.decl().name() in RANGE_OF]
    return within(whole, [(i, RANGE_OF[n.decl().name()], [place[p.get_id()] for p in n.children()]) for i, n in known])
