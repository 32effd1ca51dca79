export { type Actor, sandboxAccount } from "./cast.ts";
export { COUNCIL_KINDS, type CouncilKind, seatCouncil, skipDelay } from "./council.ts";
export { type Sandbox, type SandboxOptions, startSandbox } from "./sandbox.ts";
export { fundedStandIns } from "./stand-ins.ts";
