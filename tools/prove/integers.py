"""Answers one query of Halmos in integer arithmetic, since solvers that work on bits get nowhere with division.

Whatever has no translation here may take any value, so "unsat" holds for the bits too. An answer of "sat" is given only
after the same values have been checked on the bits. With --exhaustive, it searches what Z3 does not settle soon.
"""

import sys
from functools import cache
from typing import NamedTuple

import z3
from boxes import ANY_INTEGER, nodes_of, search


class Number(NamedTuple):
    """An integer that equals a bit vector modulo 2^size, and its least and greatest values."""

    term: z3.ArithRef
    least: int
    most: int


class Key:
    """Makes a term a key, whose own `==` would build an equation."""

    def __init__(self, node: z3.ExprRef):
        self.node = node

    def __hash__(self) -> int:
        return self.node.get_id()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Key) and self.node.eq(other.node)


facts: list[z3.BoolRef] = []
variables: dict[Key, z3.ArithRef] = {}


def constant(value: int) -> Number:
    return Number(z3.IntVal(value), value, value)


def nearest_zero(value: int, size: int) -> int:
    return (value + 2 ** (size - 1)) % 2**size - 2 ** (size - 1)


def within(number: Number, size: int, base: int) -> Number:
    """The one of the equal integers that is in the 2^size from `base` up."""
    span = 2**size
    first, last = (number.least - base) // span, (number.most - base) // span
    term = number.term - first * span
    if first == last:
        return Number(term, number.least - first * span, number.most - first * span)
    wrapped = z3.If(term < base + span, term, term - span) if last == first + 1 else (term - base) % span + base
    return Number(wrapped, base, base + span - 1)


def unsigned(bits: z3.BitVecRef) -> Number:
    return within(number_of(bits), bits.size(), 0)


def signed(bits: z3.BitVecRef) -> Number:
    return within(number_of(bits), bits.size(), -(2 ** (bits.size() - 1)))


def bounded(term: z3.ArithRef, size: int) -> Number:
    assert 2**size <= ANY_INTEGER[1]
    facts.append(z3.And(term >= 0, term < 2**size))
    return Number(term, 0, 2**size - 1)


def total(parts: list[Number]) -> Number:
    return Number(z3.Sum([p.term for p in parts]), sum(p.least for p in parts), sum(p.most for p in parts))


def times(number: Number, factor: int) -> Number:
    return Number(number.term * factor, *sorted([number.least * factor, number.most * factor]))


def over(number: Number, divisor: int) -> Number:
    least, most = number.least // divisor, number.most // divisor
    return constant(least) if least == most else Number(number.term / divisor, least, most)


def either(condition: z3.BoolRef, yes: Number, no: Number) -> Number:
    return Number(z3.If(condition, yes.term, no.term), min(yes.least, no.least), max(yes.most, no.most))


def joined(bits: z3.BitVecRef) -> Number:
    """A concatenation. A sign that is repeated adds up to one small negative weight."""
    weights: dict[Key, int] = {}
    shift = bits.size()
    for part in bits.children():
        shift -= part.size()
        weights[Key(part)] = weights.get(Key(part), 0) + 2**shift
    return total([times(unsigned(key.node), nearest_zero(weight, bits.size())) for key, weight in weights.items()])


def exact_quotient(dividend: Number, divisor: Number, size: int) -> Number:
    """Solidity checks a product by dividing it again, so only an exact quotient needs to be known."""
    quotient = bounded(z3.FreshInt(), size)
    for factor in FACTORS:
        is_exact = z3.And(divisor.term != 0, dividend.term == factor * divisor.term)
        facts.append(z3.Implies(is_exact, quotient.term == factor))
    return quotient


Choice = tuple[z3.BoolRef, list[z3.BitVecRef]]


def as_choice(node: z3.ExprRef) -> Choice | None:
    """`Math` chooses by multiplying with a flag. This gives the flag's condition, and the product in either case."""
    if node.decl().name() == "f_evm_bvmul_256":
        for flag, factor in (node.children(), node.children()[::-1]):
            if z3.is_app_of(flag, z3.Z3_OP_ITE) and all(map(z3.is_bv_value, flag.children()[1:])):
                return flag.arg(0), [factor * flag.arg(1), factor * flag.arg(2)]
    return None


def choices_in(bits: z3.BitVecRef) -> list[tuple[z3.ExprRef, Choice]]:
    return [(node, choice) for node in nodes_of(bits) if (choice := as_choice(node))]


def translated(bits: z3.BitVecRef) -> Number:
    size, name, parts = bits.size(), bits.decl().name(), bits.children()
    by = parts[-1].as_long() if parts and z3.is_bv_value(parts[-1]) else None
    if z3.is_bv_value(bits):
        return constant(nearest_zero(bits.as_long(), size) if size > 64 else bits.as_long())
    if name == "bvadd":
        return total([number_of(part) for part in parts])
    if name == "bvmul" and len(parts) == 2 and z3.is_bv_value(parts[0]):
        return times(number_of(parts[1]), nearest_zero(parts[0].as_long(), size))
    if name == "bvnot":
        return total([constant(-1), times(number_of(parts[0]), -1)])
    if name == "concat":
        return joined(bits)
    if name == "extract":
        low = bits.params()[1]
        return over(number_of(parts[0]), 2**low) if low else number_of(parts[0])
    if name == "if":
        return either(formula_of(parts[0]), number_of(parts[1]), number_of(parts[2]))
    if name == "f_evm_bvudiv_256":
        return over(unsigned(parts[0]), by) if by else exact_quotient(unsigned(parts[0]), unsigned(parts[1]), size)
    if name == "f_evm_bvsdiv_256":
        return exact_quotient(signed(parts[0]), signed(parts[1]), size)
    if name == "f_evm_bvurem_256" and by:
        return Number(unsigned(parts[0]).term % by, 0, by - 1)
    if name == "bvlshr" and (shift := unsigned(parts[1])).most < 8:
        value = result = unsigned(parts[0])
        for places in range(1, 8):
            result = either(shift.term == places, over(value, 2**places), result)
        return result
    if name in ("bvxor", "f_evm_bvmul_256") and (choices := choices_in(bits)):
        product, (condition, values) = max(choices, key=lambda choice: choice[0].get_id())
        cases = [z3.simplify(z3.substitute(bits, (product, value))) for value in values]
        return either(formula_of(condition), *map(number_of, cases))
    if name == "select":
        return bounded(array_of(parts[0])[unsigned(parts[1]).term], size)
    unknown = bounded(z3.FreshInt(), size)
    if not parts:
        variables[Key(bits)] = unknown.term
    return unknown


@cache
def number_at(key: Key) -> Number:
    return translated(key.node)


def number_of(bits: z3.BitVecRef) -> Number:
    return number_at(Key(bits))


def array_of(array: z3.ArrayRef) -> z3.ArrayRef:
    if z3.is_store(array):
        return z3.Store(array_of(array.arg(0)), unsigned(array.arg(1)).term, unsigned(array.arg(2)).term)
    assert z3.is_const(array)
    return z3.Array(array.decl().name(), z3.IntSort(), z3.IntSort())


def formula_of(claim: z3.BoolRef) -> z3.BoolRef:
    name, parts = claim.decl().name(), claim.children()
    if all(z3.is_bool(part) for part in parts):
        return claim.decl()(*map(formula_of, parts))
    if name == "=" and z3.is_array(parts[0]):
        return array_of(parts[0]) == array_of(parts[1])
    if name == "=":
        return unsigned(parts[0]).term == unsigned(parts[1]).term
    read = {"bvule": unsigned, "bvsle": signed}[name]
    return read(parts[0]).term <= read(parts[1]).term


def holds_on_bits(values: dict[Key, int]) -> bool:
    from halmos.sevm import SMTQuery
    from halmos.solve import refine

    solver = z3.Solver()
    solver.from_string(refine(SMTQuery(TEXT, [])).smtlib)
    solver.add([key.node == value for key, value in values.items()])
    return solver.check() == z3.sat


sys.setrecursionlimit(20_000)
with open(sys.argv[-1]) as file:
    TEXT = file.read().replace("(check-sat)", "").replace("(get-model)", "")
QUERY = z3.simplify(z3.And(*z3.parse_smt2_string(TEXT)))
FACTORS = {
    part.as_long()
    for node in nodes_of(QUERY)
    if z3.is_eq(node) and any("div_256" in part.decl().name() for part in node.children())
    for part in node.children()
    if z3.is_bv_value(part)
}

FORMULA = formula_of(QUERY)
KEYS = sorted(variables, key=lambda key: key.node.size())

integers = z3.SimpleSolver()
integers.set("arith.solver", 2)
integers.set("rlimit", 500_000 if "--exhaustive" in sys.argv else 0)
integers.add(FORMULA, *facts)
answer = integers.check()
if answer == z3.unknown:
    found = search(FORMULA, [(variables[key], key.node.size()) for key in KEYS])
else:
    found = [integers.model().eval(variables[key], True).as_long() for key in KEYS] if answer == z3.sat else None

if found is None:
    print("unsat")
else:
    print("sat" if holds_on_bits(dict(zip(KEYS, found, strict=True))) else "unknown")
    for key, value in zip(KEYS, found, strict=True):
        print(f"(define-fun |{key.node}| () (_ BitVec {key.node.size()}) (_ bv{value} {key.node.size()}))")
