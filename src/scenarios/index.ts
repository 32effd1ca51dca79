// Stories and attacks that are played on a sandbox, with each step checked against the chain.
export { type ChaosEvidence, type ChaosResult, runChaos } from "./chaos/chaos.ts";
export type { StartGuard } from "./demo/desk.ts";
export { bypassScenes, demoScenes } from "./demo/scenes.ts";
export { type AdviserScore, scoreAdvisers } from "./desk/advice.ts";
export { type AttackResult, runAttacks, type Trial } from "./desk/attacks.ts";
export { playScenes, type Scene, type Stage, type Step } from "./story.ts";
