// What each named agent may reach.
import type { Address } from "viem";
import { type Agent, USUAL_RIGHTS } from "../file.ts";
import { agentsIn, listsOf } from "./members.ts";
import { said, type StatedRules } from "./said.ts";
import type { Clause } from "./scope.ts";
import type { Party } from "./lexeme.ts";

type Right = NonNullable<Agent["rights"]>[number];

const RIGHT_TO = { payee: "pay", stock: "trade", delegate: "delegate" } as const;

const isAbout = (clause: Clause, { address }: Party) => clause.agents.some((agent) => agent.address === address);

/** The members of a family that an agent may reach, or nothing where it follows the mandate. */
function scopeOf(
  agent: Agent,
  clauses: readonly Clause[],
  family: "payee" | "stock",
  listed: readonly string[],
  isNew: boolean,
) {
  const before: readonly string[] | undefined = family === "payee" ? agent.payees : agent.tickers;
  const [own, others] = [
    clauses.filter((clause) => isAbout(clause, agent)),
    clauses.filter((clause) => !isAbout(clause, agent)),
  ];
  const [allowed, mentioned] = [listsOf(own, "allowed", family), listsOf(own, "mentioned", family)];
  const only = allowed.some((list) => list.only);
  const shared = listsOf(others, "allowed", family)
    .concat(listsOf(others, "mentioned", family))
    .filter(({ clause }) => clause.agents.length === 0);
  // In "ops-bot gets $3,000 a month, and $45 of it for Figma", Figma is a part of what it may pay.
  const partial =
    allowed.length === 0 &&
    shared.length > 0 &&
    own.some(({ target, facts }) => !target && facts.some(({ says }) => says === "amount"));
  const lists =
    partial || (!isNew && !before && !only)
      ? []
      : [
          ...allowed,
          ...mentioned,
          ...(isNew && !only && agentsIn(clauses) === 1 && allowed.length + mentioned.length > 0 ? shared : []),
        ];
  const barred = [
    ...listsOf(own, "excluded", family),
    ...listsOf(others, "allowed", family).filter(({ exclusive }) => exclusive),
  ].flatMap(({ members }) => [...members]);
  const open =
    family === "payee" &&
    said(own, "unlisted").some(
      ({ rule }) => rule !== "denied" && (rule !== "held" || lists.length === 0 || agentsIn(clauses) === 1),
    );
  const start =
    lists.length > 0 ? [...(only ? [] : (before ?? [])), ...lists.flatMap(({ members }) => [...members])] : before;
  if (open || (!start && barred.length === 0))
    return { scope: undefined, named: open || mentioned.length + allowed.length > 0 };
  return {
    scope: listed.filter((member) => (start ?? listed).includes(member) && !barred.includes(member)),
    named: lists.length > 0,
  };
}

function grantOf(agent: Agent, clauses: readonly Clause[], rules: StatedRules, isNew: boolean): Agent {
  const own = clauses.filter((clause) => isAbout(clause, agent));
  const payees = scopeOf(
    agent,
    clauses,
    "payee",
    rules.payees.map(({ address }) => address),
    isNew,
  );
  const tickers = scopeOf(agent, clauses, "stock", rules.tickers, isNew);
  const uses = (...verbs: ("pay" | "trade" | "buy")[]) =>
    own.some(
      ({ span, facts }) =>
        span.agents.length > 0 &&
        span.has(...verbs) &&
        !facts.some(({ says }) => says === "none" || says === "excluded"),
    );
  const given: Right[] = [
    ...(payees.named || uses("pay") ? ["pay" as const] : []),
    ...(tickers.named || uses("trade") || (uses("buy") && rules.tickers.length > 0) ? ["trade" as const] : []),
  ];
  const usual = isNew && given.length > 0 ? [] : (agent.rights ?? USUAL_RIGHTS);
  const withheld = said(own, "none").map(({ family }) => RIGHT_TO[family]);
  const rights = (["pay", "trade", "delegate"] as const).filter(
    (right) =>
      [...usual, ...given, ...said(own, "may").map((fact) => fact.right)].includes(right) && !withheld.includes(right),
  );
  // A scope of its own would keep the agent from the unlisted payees that the text opens to all.
  const follows =
    agentsIn(clauses) === 1 && isNew && rules.unlisted && !listsOf(own, "allowed", "payee").some(({ only }) => only);
  const { payees: _payees, tickers: _tickers, rights: _rights, ...limits } = agent;
  return {
    ...limits,
    ...(rights.join() !== USUAL_RIGHTS.join() && { rights }),
    ...(payees.scope && !follows && { payees: payees.scope as Address[] }),
    ...(tickers.scope && { tickers: tickers.scope }),
  };
}

/** The agents in force and those that the text names, with their rights and scopes. */
export function grantsOf(clauses: readonly Clause[], rules: StatedRules): Agent[] {
  const removed = said(clauses, "lifts").filter(({ rule }) => rule === "agent");
  const parties = [...rules.agents, ...clauses.flatMap(({ agents }) => agents)];
  return parties
    .filter((party, index) => parties.findIndex(({ address }) => address === party.address) === index)
    .filter((party) => !removed.some(({ clause }) => isAbout(clause, party)))
    .map(({ name, address }) => {
      const before = rules.agents.find((agent) => agent.address === address);
      if (!before) return grantOf({ name, address }, clauses, rules, true);
      return clauses.some((clause) => isAbout(clause, before)) ? grantOf(before, clauses, rules, false) : { ...before };
    });
}
