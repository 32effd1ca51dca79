// The flags that a script may count on, whichever command it runs.
import { expect, test } from "vitest";
import { buildProgram, COMMANDS } from "../../scripts/cli/program.ts";

const below = (command, path = []) =>
  command.commands.flatMap((one) => {
    const words = [...path, one.name()];
    return [{ name: words.join(" "), flags: one.options.map(({ long }) => long) }, ...below(one, words)];
  });
const program = await buildProgram(COMMANDS);
const commands = below(program);
const lacking = (flag, isAmong) =>
  commands.filter((one) => isAmong(one) && !one.flags.includes(flag)).map(({ name }) => name);

test.each(["--gas-price", "--max-gas-price", "--wait"])("every command that sends takes %s", (flag) => {
  const sends = ({ flags }) => ["--as", "--unsigned", "--yes", "--gas-price"].some((sign) => flags.includes(sign));
  expect(commands.filter(sends).length).toBeGreaterThan(60);
  expect(lacking(flag, sends)).toEqual([]);
});

test("every command that an owner sends with takes --yes", () => {
  const isOwners = ({ name, flags }) =>
    flags.includes("--unsigned") || ["init", "deploy", "upgrade", "submit"].includes(name);
  expect(lacking("--yes", isOwners)).toEqual([]);
});

test("an id is refused with --sign, where it could not stop a second intent", async () => {
  const words = ["pay", "vendor-01", "1", "--sign", "intent.json", "--id", "order-1"];
  await expect(program.parseAsync(words, { from: "user" })).rejects.toMatchObject({
    code: "commander.conflictingOption",
  });
});
