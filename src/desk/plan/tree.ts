import { z } from "zod";
import { dollars, divideUp, formatUsd, min, parseUsd } from "../../core/amounts.ts";
import { BOUNDS } from "../../core/bounds.ts";
import { RefusedError } from "../../core/errors.ts";
import { addressSchema } from "../../core/schemas.ts";
import { type Line, lineSchema, usdSchema } from "../api.ts";
import { totalOf } from "../basket.ts";

export const PLAN_LIMITS = { nodes: 2_000, pieces: 100_000, fanOut: 16 } as const;

const rightSchema = z.enum(["pay", "trade", "delegate"]);

/** One grant to be. Its `id` is its place in the tree: "1", "1.2", "1.2.3". */
export const nodeSchema = z.strictObject({
  id: z.string(),
  budgetUsd: usdSchema,
  perActionUsd: usdSchema,
  expiry: z.uint32(),
  rights: z.array(rightSchema),
  payees: z.array(addressSchema),
  /** What a leaf buys. Other nodes only delegate. */
  lines: z.array(lineSchema),
  get children() {
    return z.array(nodeSchema);
  },
});

export type PlanNode = z.output<typeof nodeSchema>;

/** What the plan must stay within: the owner's figures, and the grant that it will hang from. */
export type Bounds = {
  ceilingUsd: bigint;
  floorUsd: bigint;
  perActionUsd: bigint;
  fanOut: number;
  payeesPerPayment: number;
  now: number;
  /** `payees` is null where the grant may pay any listed payee. The root of a tree is depth 1. */
  parent: { depth: number; expiry: number; rights: readonly string[]; payees: readonly string[] | null };
};

export const nodesOf = (node: PlanNode): PlanNode[] => [node, ...node.children.flatMap(nodesOf)];

/** The least that can be bought of a line: one pack, for the whole term. */
type Piece = { line: Line; quantity: number; usd: bigint };

function piecesOf(line: Line, packSize: number): Piece[] {
  const packs = divideUp(BigInt(line.quantity), BigInt(packSize));
  const usd = parseUsd(line.usd) / packs;
  return Array.from({ length: Number(packs) }, (_, pack) => ({
    line,
    usd,
    quantity: Math.min(packSize, line.quantity - pack * packSize),
  }));
}

function linesOf(pieces: readonly Piece[]): Line[] {
  const merged = new Map<Line, Piece>();
  for (const { line, quantity, usd } of pieces) {
    const before = merged.get(line) ?? { quantity: 0, usd: 0n };
    merged.set(line, { line, quantity: before.quantity + quantity, usd: before.usd + usd });
  }
  return [...merged.values()].map(({ line, quantity, usd }) => ({ ...line, quantity, usd: formatUsd(usd) }));
}

/** Deals pieces, dearest first, each to the lightest share. No share is empty, so each is smaller than the whole. */
function deal(dearestFirst: readonly Piece[], hands: number): Piece[][] {
  const shares = Array.from({ length: Math.min(hands, dearestFirst.length) }, () => ({
    usd: 0n,
    pieces: [] as Piece[],
  }));
  for (const piece of dearestFirst) {
    const lightest = shares.reduce((least, share) => (share.usd < least.usd ? share : least));
    lightest.usd += piece.usd;
    lightest.pieces.push(piece);
  }
  return shares.map(({ pieces }) => pieces);
}

/**
 * Splits a basket into a tree. A share under the floor is not split, and one over the per-action cap must be, so money
 * ends the recursion.
 */
export function split(
  basket: readonly Line[],
  packSizeOf: (line: Line) => number,
  bounds: Bounds,
  expiry: number,
): PlanNode {
  const tooLarge = () =>
    new RefusedError(
      "PLAN_TOO_LARGE",
      `A plan holds at most ${PLAN_LIMITS.nodes} grants and ${PLAN_LIMITS.pieces} units. Raise --floor, or split the list.`,
    );
  if (basket.reduce((packs, line) => packs + line.quantity / packSizeOf(line), 0) > PLAN_LIMITS.pieces)
    throw tooLarge();
  const all = basket.flatMap((line) => piecesOf(line, packSizeOf(line))).sort((a, b) => Number(b.usd - a.usd));
  const [dearest] = all;
  if (dearest && dearest.usd > bounds.perActionUsd) {
    throw new RefusedError(
      "CANNOT_FIT",
      `A single ${dearest.line.item} costs ${dollars(dearest.usd)}, over the ${dollars(bounds.perActionUsd)} cap on one action, and cannot be split. Shorten its term, or raise the cap.`,
    );
  }

  let nodes = 0;
  function grow(id: string, pieces: Piece[]): PlanNode {
    if (++nodes > PLAN_LIMITS.nodes) throw tooLarge();
    const lines = linesOf(pieces);
    const budget = totalOf(lines);
    const payees = [...new Set(lines.map(({ payee }) => payee))];
    const onePayment = budget <= bounds.perActionUsd && payees.length <= bounds.payeesPerPayment;
    const isLeaf = pieces.length === 1 || (onePayment && budget < bounds.floorUsd);
    return {
      id,
      budgetUsd: formatUsd(budget),
      perActionUsd: formatUsd(min(budget, bounds.perActionUsd)),
      expiry,
      // A child has no right that its parent lacks, so a node that only delegates still holds `pay`.
      rights: isLeaf ? ["pay"] : ["pay", "delegate"],
      payees,
      lines: isLeaf ? lines : [],
      children: isLeaf ? [] : deal(pieces, bounds.fanOut).map((share, index) => grow(`${id}.${index + 1}`, share)),
    };
  }
  return grow("1", all);
}

export type Fault = {
  bound: "sum" | "depth" | "fan-out" | "expiry" | "rights" | "scope" | "floor" | "cap";
  node: string;
  message: string;
};

/** Every way in which a tree breaks its bounds. It trusts nothing about how the tree was made. */
export function checkPlan(root: PlanNode, bounds: Bounds): Fault[] {
  function check(node: PlanNode, parent: Bounds["parent"] & { perActionUsd: bigint }): Fault[] {
    const { children, lines, payees, rights, expiry } = node;
    const [budget, perActionUsd] = [parseUsd(node.budgetUsd), parseUsd(node.perActionUsd)];
    const shares = children.map(({ budgetUsd }) => ({ usd: budgetUsd }));
    const depth = parent.depth + 1;
    const rules: [Fault["bound"], boolean, string][] = [
      [
        "sum",
        node === root && budget > bounds.ceilingUsd,
        `${dollars(budget)} is over the ceiling of ${dollars(bounds.ceilingUsd)}`,
      ],
      ["sum", totalOf([...shares, ...lines]) > budget, "its parts come to more than its budget"],
      ["sum", shares.some(({ usd }) => parseUsd(usd) >= budget), "a child is not smaller than it"],
      ["depth", depth === BOUNDS.grantDepth + 1, `it is over ${BOUNDS.grantDepth} deep: raise --fan-out or --floor`],
      ["fan-out", children.length > bounds.fanOut, `it has over ${bounds.fanOut} children`],
      ["expiry", expiry > parent.expiry || expiry <= bounds.now, "it has expired, or outlives its parent"],
      [
        "rights",
        ["delegate", ...rights].some((right) => !parent.rights.includes(right)),
        "its parent cannot give it these rights",
      ],
      ["rights", lines.length > 0 && !rights.includes("pay"), "it buys, and may not pay"],
      [
        "scope",
        payees.some((payee) => parent.payees?.includes(payee) === false),
        "it reaches a payee that its parent does not",
      ],
      ["scope", payees.length > BOUNDS.scope, `it names over ${BOUNDS.scope} payees`],
      ["scope", lines.some(({ payee }) => !payees.includes(payee)), "it buys from a payee outside its scope"],
      [
        "floor",
        children.length > 0 &&
          budget < bounds.floorUsd &&
          budget <= perActionUsd &&
          payees.length <= bounds.payeesPerPayment,
        `it is under the floor of ${dollars(bounds.floorUsd)}, and still split`,
      ],
      ["cap", perActionUsd > parent.perActionUsd || totalOf(lines) > perActionUsd, "it is over the cap on one action"],
    ];
    return [
      ...rules.flatMap(([bound, broken, message]) => (broken ? { bound, node: node.id, message } : [])),
      ...children.flatMap((child) => check(child, { depth, expiry, rights, payees, perActionUsd })),
    ];
  }
  return check(root, { ...bounds.parent, perActionUsd: bounds.perActionUsd });
}
