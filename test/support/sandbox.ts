import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach } from "vitest";
import { writeJson } from "../../src/files/index.ts";
import { type Sandbox, startSandbox } from "../../src/sandbox/index.ts";
import { covenant, scratchFolder } from "./cli.ts";

/** One sandbox for a test file, put back as it was after each test. `cli` runs a command against it. */
export function useSandbox({ locks = false, prepare = async (_sandbox) => {} } = {}) {
  const world = {} as Sandbox & { file: string; cli: typeof covenant };
  let snapshot;
  beforeAll(async () => {
    const file = join(scratchFolder(), "deployment.json");
    Object.assign(world, await startSandbox({ locks, keepFresh: false }), {
      file,
      cli: (args, options) => covenant([...args, "--deployment", file], options),
    });
    await prepare(world);
  });
  beforeEach(async () => {
    writeJson(world.file, world.deployment);
    snapshot = await world.anvil.snapshot();
  });
  afterEach(() => world.anvil.revert({ id: snapshot }));
  afterAll(() => world.stop());
  return world;
}
