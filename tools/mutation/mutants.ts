// Makes every small fault that a few mechanical rules can make in a Solidity file.
import { basename } from "node:path";
import { readSource, runSolc } from "../../test/support/contracts/compile.ts";

export interface Mutant {
  /** The file, the function, the code and what it becomes. It survives edits elsewhere in the file. */
  name: string;
  path: string;
  line: number;
  /** The whole file, with the fault. */
  content: string;
}

/** The parts of solc's syntax tree that the rules look at. */
interface Node {
  nodeType: string;
  src: string;
  name?: string;
  kind?: string;
  operator?: string;
  memberName?: string;
  constant?: boolean;
  value?: Node | string;
  condition?: Node;
  leftExpression?: Node;
  rightExpression?: Node;
  leftHandSide?: Node;
  rightHandSide?: Node;
  subExpression?: Node;
  loopExpression?: Node;
}

const SWAPS: Record<string, string | undefined> = {
  "<": "<=",
  "<=": "<",
  ">": ">=",
  ">=": ">",
  "==": "!=",
  "!=": "==",
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
  "%": "/",
  "&": "|",
  "|": "&",
  "+=": "=",
  "-=": "+=",
  "|=": "=",
  "&=": "=",
  min: "max",
  max: "min",
};

const isNode = (value: unknown): value is Node => typeof value === "object" && value !== null && "nodeType" in value;

function spanOf({ src }: Node): [start: number, end: number] {
  const [start = 0, length = 0] = src.split(":").map(Number);
  return [start, start + length];
}

/** What a node may be replaced with, each with the words for the change. */
function replacements(node: Node, textOf: (node?: Node) => string): [code: string, words: string][] {
  const swapped = SWAPS[node.operator ?? node.memberName ?? ""];
  const [left, right] = [
    textOf(node.leftExpression ?? node.leftHandSide),
    textOf(node.rightExpression ?? node.rightHandSide),
  ];
  switch (node.nodeType) {
    case "BinaryOperation":
      if (node.operator !== "&&" && node.operator !== "||") {
        return swapped ? [[`((${left}) ${swapped} (${right}))`, `with ${swapped}`]] : [];
      }
      return [
        [`(${left})`, "without its right side"],
        [`(${right})`, "without its left side"],
      ];
    case "Assignment":
      return swapped ? [[`${left} ${swapped} ${right}`, `with ${swapped}`]] : [];
    case "MemberAccess":
      return swapped && textOf(node).startsWith("Math.") ? [[`Math.${swapped}`, `with ${swapped}`]] : [];
    case "UnaryOperation":
      return node.operator === "!" ? [[textOf(node.subExpression), "without !"]] : [];
    case "Literal":
      return node.kind === "bool" ? [[String(node.value !== "true"), "flipped"]] : [];
    case "ExpressionStatement":
    case "EmitStatement":
    case "RevertStatement":
      return textOf(node) === "_" ? [] : [["true", "dropped"]];
    case "ModifierInvocation":
      return [["", "dropped"]];
    default:
      return [];
  }
}

export function mutantsOf(path: string): Mutant[] {
  const settings = { stopAfter: "parsing", outputSelection: { [path]: { "": ["ast"] } } };
  const { sources } = runSolc<{ sources: Record<string, { ast: Node }> }>([path], settings);
  // The compiler counts in bytes.
  const bytes = Buffer.from(readSource(path));
  const textOf = (node?: Node) => (node ? bytes.toString("utf8", ...spanOf(node)) : "");
  const mutants: Mutant[] = [];

  function add(node: Node, scope: string, code: string, words: string): void {
    const [start, end] = spanOf(node);
    const before = bytes.toString("utf8", 0, start);
    const stem = `${basename(path, ".sol")}.${scope}: \`${textOf(node).replaceAll(/\s+/g, " ")}\` ${words}`;
    const twins = mutants.filter(({ name }) => name.startsWith(stem)).length;
    const name = twins === 0 ? stem : `${stem} (${twins + 1})`;
    mutants.push({ name, path, line: before.split("\n").length, content: before + code + bytes.toString("utf8", end) });
  }

  function visit(node: Node, outer: string): void {
    const isScope = ["FunctionDefinition", "ModifierDefinition"].includes(node.nodeType) || node.constant;
    const scope = isScope ? node.name || (node.kind ?? outer) : outer;
    for (const [code, words] of replacements(node, textOf)) add(node, scope, code, words);
    if (node.condition && ["IfStatement", "Conditional"].includes(node.nodeType)) {
      add(node.condition, scope, "true", "always true");
      if (node.nodeType === "Conditional") add(node.condition, scope, "false", "always false");
    }
    // A loop that never steps only runs out of gas.
    const children = Object.values(node).flat().filter(isNode);
    for (const child of children) if (child !== node.loopExpression) visit(child, scope);
  }

  for (const { ast } of Object.values(sources)) visit(ast, "");
  return mutants.toSorted((a, b) => a.line - b.line);
}
