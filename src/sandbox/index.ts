export { type Actor, sandboxAccount } from "./cast.ts";
export { type Sandbox, type SandboxOptions, startSandbox } from "./sandbox.ts";
