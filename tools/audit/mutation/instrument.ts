// Rewrites a module so that it holds all of its mutants at once, and any one can be switched on without loading it again.
import { stripTypeScriptTypes } from "node:module";
import { parseAst } from "vite";

export interface Mutant {
  file: string;
  line: number;
  /** The function, the code and what it becomes. It survives edits elsewhere in the file. */
  name: string;
}

/** The parts of the syntax tree that the rules look at. */
interface Node {
  type: string;
  start: number;
  end: number;
  name?: string;
  operator?: string;
  value?: unknown;
  optional?: boolean;
  arguments?: Node[];
  id?: Node;
  key?: Node;
  test?: Node;
  left?: Node;
  right?: Node;
  argument?: Node;
  callee?: Node;
  object?: Node;
  property?: Node;
  body?: Node;
}

const OPERATORS: Record<string, string | undefined> = {
  "<": "<=",
  "<=": "<",
  ">": ">=",
  ">=": ">",
  "+": "-",
  "-": "+",
};
const OPPOSITES = new Map(Object.entries({ min: "max", max: "min", some: "every", every: "some" }));
/** `slice` ignores a comparator, so it stands for no sorting. */
const METHODS = new Map([...OPPOSITES, ["sort", "slice"], ["toSorted", "slice"]]);
const TAKE_TESTS = ["filter", "find", "findLast", "some", "every"];
/** Notes and progress never reach a verdict. */
const UNJUDGED = /^(?:\w+\.)*(?:note|onProgress|super)\(/;

const isNode = (value: unknown): value is Node => typeof value === "object" && value !== null && "type" in value;

const isTest = ({ type, operator = "" }: Node): boolean =>
  type !== "AssignmentExpression" && /^(?:[<>]=?|[!=]==|!|&&|\|\|)$/.test(operator);

/** The values that a test is forced to. One half of `a && b` is made true, and the whole of it false. */
function forcingsOf(node: Node, parent: Node, outer?: Node): boolean[] {
  const isAsked =
    (parent.test === node && ["IfStatement", "ConditionalExpression"].includes(parent.type)) ||
    (parent.body === node &&
      node.type !== "BlockStatement" &&
      TAKE_TESTS.includes(outer?.callee?.property?.name ?? ""));
  if (parent.operator === "&&" || parent.operator === "||") {
    return node.operator === parent.operator ? [] : [parent.operator === "&&"];
  }
  if (typeof node.value === "boolean") return [!node.value];
  if (!isAsked && (!isTest(node) || parent.operator === "!" || parent.test === node)) return [];
  return node.operator === "&&" ? [false] : node.operator === "||" ? [true] : [true, false];
}

/** Adds the module's mutants to the list, and gives its code with a probe for each. */
export function instrument(file: string, typed: string, mutants: Mutant[]): string {
  const source = stripTypeScriptTypes(typed);
  const textOf = ({ start, end }: Node) => source.slice(start, end);

  function add(node: Node, scope: string, words: string): number {
    const text = textOf(node).replaceAll(/\s+/g, " ");
    const stem = `${scope}: \`${text.length > 100 ? `${text.slice(0, 100)}…` : text}\` ${words}`;
    const twins = mutants.filter((one) => one.file === file && one.name.startsWith(stem)).length;
    const line = source.slice(0, node.start).split("\n").length;
    return mutants.push({ file, line, name: twins === 0 ? stem : `${stem} (${twins + 1})` }) - 1;
  }

  function render(node: Node, ancestors: Node[]): string {
    if (node.type === "TemplateLiteral" || UNJUDGED.test(textOf(node))) return textOf(node);
    const inner = (child?: Node) => (child ? render(child, [node, ...ancestors]) : "");
    const copy = () => {
      const children = Object.values(node).flat().filter(isNode);
      let [code, at] = ["", node.start];
      for (const child of children.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
        if (child.start >= at) [code, at] = [code + source.slice(at, child.start) + inner(child), child.end];
      }
      return code + source.slice(at, node.end);
    };
    // What runs as the module loads cannot be switched afterwards.
    const [parent, outer] = ancestors;
    if (!parent || !ancestors.some(({ type }) => type.includes("Function"))) return copy();

    const named = ancestors.filter(({ type }) => /^(?:FunctionDecl|MethodDef|VariableDeclarator)/.test(type)).at(-1);
    const scope = (named?.id ?? named?.key)?.name ?? "";
    const operation = (from: string, to: string, operands: (Node | undefined)[]) =>
      `$.operate(${add(node, scope, `with ${to}`)}, "${from}", "${to}", ${operands.map((one) => `(${inner(one)})`).join()})`;
    const [operator, opposite] = [OPERATORS[node.operator ?? ""], OPPOSITES.get(node.callee?.name ?? "")];
    const method = parent.callee === node && METHODS.get(node.property?.name ?? "");
    let code: string;
    if (node.type === "BinaryExpression" && operator) {
      code = operation(node.operator ?? "", operator, [node.left, node.right]);
    } else if (node.type === "UnaryExpression" && node.operator === "-" && node.argument?.type !== "Literal") {
      code = operation("negative", "positive", [node.argument]);
    } else if (opposite) code = operation(node.callee?.name ?? "", opposite, node.arguments ?? []);
    else if (method) {
      const choice = `$.choose(${add(parent, scope, `with ${method}`)}, "${node.property?.name}", "${method}")`;
      code = `(${inner(node.object)})${node.optional || textOf(node).includes("?.") ? "?." : ""}[${choice}]`;
    } else if (node.type === "ExpressionStatement") {
      code = `{ if ($.choose(${add(node, scope, "dropped")}, true, false)) ${copy()} }`;
    } else code = copy();
    return forcingsOf(node, parent, outer).reduce(
      (inside, to) => `$.choose(${add(node, scope, `made ${to}`)}, (${inside}), ${to})`,
      code,
    );
  }

  const probes = new URL("probes.ts", import.meta.url).href;
  return `import * as $ from "${probes}"; ${render(parseAst(source) as unknown as Node, [])}`;
}
