// Writes every small fault that a few mechanical rules can make into the Solidity, each behind a switch of its own.
// Where it is easy, a switch is read only when the fault would matter, so that fewer tests count as reaching it.
import { basename } from "node:path";
import { readSource, runSolc, type Source } from "../../test/support/contracts/compile.ts";

export interface Mutant {
  /** The number of its switch, from 1. */
  id: number;
  /** The file, the function, the code and what it becomes. It survives edits elsewhere in the file. */
  name: string;
  path: string;
  line: number;
  /** The function or the constant that it is in. */
  scope: string;
}

/** The parts of solc's syntax tree that the rules look at. */
interface Node {
  id: number;
  nodeType: string;
  src: string;
  name?: string;
  kind?: string;
  operator?: string;
  memberName?: string;
  constant?: boolean;
  visibility?: string;
  referencedDeclaration?: number;
  commonType?: { typeString: string };
  typeDescriptions?: { typeString: string };
  typeName?: Node;
  length?: Node;
  value?: Node;
  body?: Node;
  condition?: Node;
  trueBody?: Node;
  statements?: Node[];
  expression?: Node;
  arguments?: Node[];
  leftExpression?: Node;
  rightExpression?: Node;
  leftHandSide?: Node;
  rightHandSide?: Node;
  initializationExpression?: Node;
  loopExpression?: Node;
}

/** What each operator becomes, and a condition on its operands without which that changes nothing. */
const SWAPS: Record<string, [swapped: string, matters: string] | undefined> = {
  "<": ["<=", "a == b"],
  "<=": ["<", "a == b"],
  ">": [">=", "a == b"],
  ">=": [">", "a == b"],
  "==": ["!=", "true"],
  "!=": ["==", "true"],
  "+": ["-", "b != 0"],
  "-": ["+", "b != 0"],
  "*": ["/", "b != 1"],
  "/": ["*", "b != 1"],
  "%": ["/", "a != 0"],
  "&": ["|", "a != b"],
  "|": ["&", "a != b"],
  "^": ["|", "a & b != 0"],
  "<<": [">>", "b != 0"],
  ">>": ["<<", "b != 0"],
  "+=": ["=", "a != 0"],
  "-=": ["+=", "b != 0"],
  "|=": ["=", "a & ~b != 0"],
  "&=": ["=", "b & ~a != 0"],
  min: ["max", "a != b"],
  max: ["min", "a != b"],
};

/** Its modifiers get a switch too, so that the contracts' uses of them can be dropped. */
const GUARD = "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";

/** The Solidity with its comments blanked, and every line where it was. */
export const codeOf = (path: string): string =>
  readSource(path).replaceAll(/"(?:\\.|[^"\\])*"|\/\/.*|\/\*[^]*?\*\//g, (found) =>
    found.startsWith('"') ? found : found.replaceAll(/.+/g, ""),
  );

const isNode = (value: unknown): value is Node => typeof value === "object" && value !== null && "nodeType" in value;
const childrenOf = (node: Node): Node[] => Object.values(node).flat().filter(isNode);
const treeOf = (node: Node): Node[] => [node, ...childrenOf(node).flatMap(treeOf)];
const isOn = (id: number) => `(blobhash(${id}) != 0)`;

/** They force a value that has been worked out. Written in place, their branches would be too deep for the stack. */
const FORCING = [
  "function orOn(bool value, uint256 id) view returns (bool) { return value || blobhash(id) != 0; }",
  "function andOff(bool value, uint256 id) view returns (bool) { return value && blobhash(id) == 0; }",
];
const orOn = (value: string, id: number) => `orOn(${value}, ${id})`;
const andOff = (value: string, id: number) => `andOff(${value}, ${id})`;
const raised = (type: string, value: string, id: number) =>
  `${type}(uint256(${type}(${value})) + uint256(blobhash(${id})))`;
const isInteger = (node: Node) => /^u?int/.test(typeOf(node));

function spanOf({ src }: Node): [start: number, end: number] {
  const [start = 0, length = 0] = src.split(":").map(Number);
  return [start, start + length];
}

/** A literal has no type of its own, and `1 << 3` is one. */
function typeOf({ commonType, typeDescriptions }: Node): string {
  const type = (commonType ?? typeDescriptions)?.typeString ?? "";
  if (type.startsWith("int_const")) return type.includes("-") ? "int256" : "uint256";
  return type.replace(/^(enum|contract) /, "");
}

function applied(operator: string): string {
  if (/^\w/.test(operator)) return `Math.${operator}(a, b)`;
  return operator === "=" ? "b" : `a ${operator.replace(/(?<=[-+|&])=/, "")} b`;
}

/** Whether dropping the statements under an `if` would still leave the way out that they end in. */
const leaves = (body?: Node): boolean =>
  ["Return", "Break", "Continue"].includes((body?.statements?.at(-1) ?? body)?.nodeType ?? "");

/** @param computed The constants that become functions, since only those can read a switch. */
function instrument(path: string, tree: Node, computed: Set<number>, mutants: Mutant[]): string {
  const code = codeOf(path);
  const textOf = (node: Node) => code.slice(...spanOf(node));
  const helpers = new Map<string, string>();
  let [scope, isConstant, isUnchecked] = ["", false, false];

  function add(node: Node, words: string): number {
    const stem = `${basename(path, ".sol")}.${scope}: \`${textOf(node).replaceAll(/\s+/g, " ")}\` ${words}`;
    const twins = mutants.filter(({ name }) => name === stem || name.startsWith(`${stem} (`)).length;
    const [name, id] = [twins === 0 ? stem : `${stem} (${twins + 1})`, mutants.length + 1];
    return mutants.push({ id, name, path, scope, line: code.slice(0, spanOf(node)[0]).split("\n").length });
  }

  /** A call of a function that applies either operator, so that each operand is written and evaluated once. */
  function swap(node: Node, operator: string, operands: Record<"a" | "b", Node>): string {
    const [swapped = "", matters] = SWAPS[operator] ?? [];
    const result = node.typeDescriptions?.typeString === "bool" ? "bool" : typeOf(node);
    const typeFor = (name: string) => (name === "b" && /<<|>>/.test(operator) ? "uint256" : typeOf(node));
    const parameters = Object.keys(operands).map((name) => `${typeFor(name)} ${name}`);
    const body = `if (${matters} && blobhash(id) != 0) return ${applied(swapped)}; return ${applied(operator)};`;
    const head = `(${parameters.join()}, uint256 id) view returns (${result})`;
    const helper = `${head} { ${isUnchecked ? "unchecked" : ""} { ${body} } }`;
    if (!helpers.has(helper)) helpers.set(helper, `swap${helpers.size}`);

    const values = Object.entries(operands).map(([name, operand]) => {
      const number = textOf(operand);
      const isRaised = operand.kind === "number" && number !== "0" && isInteger(node) && !isConstant;
      return isRaised ? raised(typeFor(name), number, add(node, `with ${number} raised by 1`)) : write(operand);
    });
    return `${helpers.get(helper)}(${values.join()}, ${add(node, `with ${swapped}`)})`;
  }

  /** The node's own text, with each child as `writeChild` gives it. */
  function around(node: Node, writeChild = write): string {
    let [text, [at, end]] = ["", spanOf(node)];
    for (const child of childrenOf(node).toSorted((a, b) => spanOf(a)[0] - spanOf(b)[0])) {
      const written = writeChild(child);
      if (written === textOf(child)) continue;
      text += code.slice(at, spanOf(child)[0]) + written;
      at = spanOf(child)[1];
    }
    return text + code.slice(at, end);
  }

  function write(node: Node): string {
    const { operator = "", expression, condition } = node;
    const [a, b] = [node.leftExpression ?? node.leftHandSide, node.rightExpression ?? node.rightHandSide];
    if (a && b && (operator === "&&" || operator === "||")) {
      const ignore = operator === "&&" ? orOn : andOff;
      const left = ignore(write(a), add(node, "without its left side"));
      return `${left} ${operator} ${ignore(write(b), add(node, "without its right side"))}`;
    }
    if (a && b && SWAPS[operator]) {
      // An assignment evaluates its right side first.
      return node.leftHandSide ? `${textOf(a)} = ${swap(node, operator, { b, a })}` : swap(node, operator, { a, b });
    }
    if (computed.has(node.referencedDeclaration ?? 0)) return `${textOf(node)}()`;

    switch (node.nodeType) {
      case "ImportDirective":
      case "InlineAssembly":
        return textOf(node);
      case "VariableDeclaration": {
        if (!computed.has(node.id) || !node.typeName || !node.value) return around(node);
        [scope, isConstant] = [node.name ?? "", true];
        const [type, visibility] = [textOf(node.typeName), childrenOf(tree).includes(node) ? "" : node.visibility];
        const value = raised(type, write(node.value), add(node.value, "raised by 1"));
        isConstant = false;
        return `function ${scope}() ${visibility} view returns (${type}) { return ${value}; }`;
      }
      case "FunctionDefinition":
        scope = node.name || (node.kind ?? "");
        return path === GUARD ? textOf(node) : around(node);
      case "ModifierDefinition":
        scope = node.name ?? "";
        if (!node.body) return textOf(node);
        return `modifier ${scope}(bool off) { if (off) { _; } else ${(path === GUARD ? textOf : write)(node.body)} }`;
      case "ModifierInvocation":
        return node.kind === "modifierInvocation" ? `${textOf(node)}${isOn(add(node, "dropped"))}` : around(node);
      case "UncheckedBlock": {
        isUnchecked = true;
        const text = around(node);
        isUnchecked = false;
        return text;
      }
      case "FunctionCall": {
        const [a, b] = node.arguments ?? [];
        const isMinOrMax = expression && /^Math\.(min|max)$/.test(textOf(expression));
        return isMinOrMax && a && b ? swap(node, expression.memberName ?? "", { a, b }) : around(node);
      }
      case "UnaryOperation":
        return operator === "!" ? `(${around(node)} != ${isOn(add(node, "without !"))})` : around(node);
      case "Literal":
        return node.kind === "bool" ? `(${textOf(node)} != ${isOn(add(node, "flipped"))})` : textOf(node);
      case "IfStatement":
      case "Conditional":
        return around(node, (child) => {
          if (child !== condition) return write(child);
          const forced = orOn(write(child), add(child, "always true"));
          return node.trueBody && !leaves(node.trueBody) ? forced : andOff(forced, add(child, "always false"));
        });
      case "ForStatement":
        // A loop that never steps only runs out of gas.
        return around(node, (child) => {
          if (child === node.loopExpression) return textOf(child);
          const target = child === node.initializationExpression && child.expression?.leftHandSide;
          return target ? `${isOn(add(child, "dropped"))} ? ${textOf(target)} : (${around(child)})` : write(child);
        });
      case "ExpressionStatement":
      case "EmitStatement":
      case "RevertStatement": {
        const id = add(node, "dropped");
        const check = /^(require|assert)\(/.test(textOf(node)) && expression?.arguments?.[0];
        if (expression && check)
          return around(expression, (child) => (child === check ? orOn(write(child), id) : write(child)));
        return `{ if (blobhash(${id}) == 0) ${around(node)}; }`;
      }
      default:
        return around(node);
    }
  }

  // A statement that has become a block, or a constant a function, leaves its semicolon behind.
  const written = write(tree)
    .replaceAll("};", "}")
    .replaceAll(/\bpure\b/g, "view");
  return [written, ...FORCING, ...[...helpers].map(([helper, name]) => `function ${name}${helper}`)].join("\n");
}

/** The mutants of these files, and the source that has them all. */
export function mutate(paths: string[]): { mutants: Mutant[]; sources: Source[] } {
  const all = [...paths, GUARD];
  const outputSelection = Object.fromEntries(all.map((path) => [path, { "": ["ast"] }]));
  const plain = all.map((path) => ({ path, content: codeOf(path) }));
  const output = runSolc<{ sources: Record<string, { ast: Node }> }>(all, { outputSelection }, ...plain);
  const trees = Object.entries(output.sources).filter(([path]) => all.includes(path));

  // An array's length must stay a constant, and so must a public one, which assembly or the ABI may name.
  const nodes = trees.flatMap(([, { ast }]) => treeOf(ast));
  const lengths = new Set(nodes.map(({ length }) => length?.referencedDeclaration));
  const constants = nodes.filter((node) => node.constant && isInteger(node) && node.visibility !== "public");
  const computed = new Set(constants.map(({ id }) => id).filter((id) => !lengths.has(id)));

  const mutants: Mutant[] = [];
  const sources = trees.map(([path, { ast }]) => ({ path, content: instrument(path, ast, computed, mutants) }));
  return { mutants, sources };
}
