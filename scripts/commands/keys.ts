import type { Command } from "commander";
import { generatePrivateKey } from "viem/accounts";
import { InputError, printable } from "../../src/core/index.ts";
import { keyCalled, parseKeyName, readKeyFolder, storedKeys, storeKey } from "../../src/node.ts";
import { keyInEnvironment, keysFolder, passwordFor, variableOf } from "../cli/keys.ts";
import { report, table } from "../cli/output.ts";

const FIRST_KEYS = ["owner", "agent", "oracle"];

function keyToImport(name: string) {
  const key = keyInEnvironment(name);
  if (key) return key;
  throw new InputError("NO_KEY", `There is no key to import for ${name}. Set ${variableOf(name, "KEY")}.`);
}

export default (command: Command): void => {
  command
    .description("make an encrypted key for each name that has none, and list all keys")
    .argument("[names...]", `roles or any other names (default, in an empty folder: ${FIRST_KEYS.join(" ")})`)
    .option("--import", "encrypt the key in COVENANT_<NAME>_KEY, in place of a new one")
    .action(async (typed: string[], options: { import?: boolean }) => {
      const folder = keysFolder();
      const { keys: before, skipped } = readKeyFolder(folder);
      const names = new Set(typed.length + before.length === 0 ? FIRST_KEYS : typed.map(parseKeyName));
      for (const name of [...names].filter((wanted) => options.import || !keyCalled(before, wanted))) {
        const key = options.import ? keyToImport(name) : generatePrivateKey();
        await storeKey(folder, name, key, await passwordFor(name, { isNew: true }));
      }
      const keys = storedKeys(folder).map((key) => ({
        ...key,
        created: !before.some(({ file }) => file === key.file),
      }));
      report({ keys, skipped }, () =>
        [
          table(
            ["name", "address", "file"],
            keys.map(({ name, address, file, created }) => [
              name,
              address ?? "(known once opened)",
              created ? `${file} (new)` : file,
            ]),
          ),
          ...skipped.map(({ why }) => `Not a key: ${printable(why)}`),
          `Back up ${folder}/ and the passwords: a lost key cannot be recovered. Each key that sends needs native coin.`,
        ].join("\n"),
      );
    });
};
