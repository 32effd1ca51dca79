import { type Address, erc20Abi } from "viem";
import type { Decision } from "../client/decision/decision.ts";
import { messageOf } from "../core/errors.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";

/** One thing that the demo did, and whether the chain bore it out. */
export interface Step {
  scene: string;
  title: string;
  ok: boolean;
  /** What was seen, or what was wrong. */
  detail: string;
}

export interface Stage {
  /** It does not repost prices by itself. */
  sandbox: Sandbox;
  /** `act` returns what it saw, in a line, and throws if that is not what should have happened. */
  step: (title: string, act: () => Promise<string>) => Promise<void>;
  /** Adds a line to the short story. A step says one only of what it has checked. */
  say: (line: string) => void;
  /** Every step so far. */
  steps: readonly Step[];
}

export interface Scene {
  title: string;
  /** The heading that it comes under in the short story. Without one, that of the scene before. */
  chapter?: string;
  /** It runs on a snapshot, and leaves nothing behind. */
  aside?: boolean;
  /** Its steps are shown together, as a pass table. */
  tabulated?: boolean;
  play: (stage: Stage) => Promise<void>;
}

const whatWasWrong = (error: unknown): string =>
  error instanceof Error && error.name === "AssertionError" ? error.message.replace(/\s+/g, " ") : messageOf(error);

/** Plays each scene to its end, whatever fails in it, and returns every step. */
export async function playScenes(
  sandbox: Sandbox,
  scenes: readonly Scene[],
  onStep: (step: Step, scene: Scene) => void = () => {},
  onSay: (line: string, scene: Scene) => void = () => {},
): Promise<Step[]> {
  const steps: Step[] = [];
  for (const scene of scenes) {
    const note = (title: string, ok: boolean, detail: string) => {
      const step = { scene: scene.title, title, ok, detail };
      steps.push(step);
      onStep(step, scene);
    };
    const step: Stage["step"] = (title, act) =>
      act().then(
        (detail) => note(title, true, detail),
        (error: unknown) => note(title, false, whatWasWrong(error)),
      );
    const play = () => scene.play({ sandbox, step, steps, say: (line) => onSay(line, scene) });
    await (scene.aside ? sandbox.aside(play) : play()).catch((error: unknown) =>
      note("The scene's set-up", false, whatWasWrong(error)),
    );
  }
  return steps;
}

/** A request that did not pass, as the agent is told: "Denied: $250 is more than the $100 allowed for one action." */
export const answerTo = ({ outcome, explanations }: Decision): string =>
  `${outcome === "held" ? "Held" : "Denied"}: ${explanations.map(({ message }) => message).join(" ")}`;

export const balanceOf = ({ connection }: Sandbox, token: Address, holder: Address): Promise<bigint> =>
  connection.node.readContract({ address: token, abi: erc20Abi, functionName: "balanceOf", args: [holder] });

/** Runs `act`, and gives each balance that it changed, in base units, by holder and symbol: "vault USDT". */
export async function moved<T>(
  sandbox: Sandbox,
  act: () => Promise<T>,
): Promise<{ result: T; changes: Record<string, bigint> }> {
  const { vault, tokens, accounts, payees } = sandbox.deployment;
  const holders = Object.entries({ vault, ...accounts, ...payees });
  const pairs = holders.flatMap(([name, holder]) =>
    Object.entries(tokens).map(([symbol, token]) => ({ label: `${name} ${symbol}`, holder, token })),
  );
  const contracts = pairs.map(
    ({ holder, token }) => ({ address: token, abi: erc20Abi, functionName: "balanceOf", args: [holder] }) as const,
  );
  const read = () => sandbox.connection.node.multicall({ contracts, deployless: true, allowFailure: false });
  const before = await read();
  const result = await act();
  const after = await read();
  const changes = pairs.map(({ label }, index) => [label, (after[index] ?? 0n) - (before[index] ?? 0n)] as const);
  return { result, changes: Object.fromEntries(changes.filter(([, change]) => change !== 0n)) };
}
