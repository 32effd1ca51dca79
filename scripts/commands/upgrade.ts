import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import type { Signer } from "../../src/chain/index.ts";
import { Covenant } from "../../src/index.ts";
import { type Deployment, InputError } from "../../src/core/index.ts";
import { isShareable, readDeployment, sandboxFiles, sourcesFolder, writeJson, writeSources } from "../../src/node.ts";
import { confirm, EXIT, progress, report } from "../cli/output.ts";
import { type Session, type SessionOptions, usingSession, withSignerOptions } from "../cli/session.ts";
import { HOME } from "../cli/target.ts";
import { type Files, planInWords, upgradeInWords } from "../cli/upgrade.ts";

interface Options extends SessionOptions {
  out?: string;
  dryRun?: boolean;
  yes?: boolean;
}

const isSame = (a: string, b?: string): boolean => b !== undefined && resolve(a) === resolve(b);

/** Without --out, the deployment file is replaced, and a copy of it goes on naming the old Covenant. */
function filesFor({ file }: Session, { out = file ?? "deployment.json" }: Options, plan: Covenant.UpgradePlan): Files {
  const isReplaced = isSame(out, file) || isSame(sandboxFiles(HOME).deployment, file);
  const previous = isReplaced ? file?.replace(/(\.json)?$/i, "-v1.json") : file;
  const requireFree = (path: string | undefined, covenant?: string) => {
    if (path === undefined || isSame(path, file) || !existsSync(path) || readDeployment(path).covenant === covenant)
      return;
    throw new InputError(
      "FILE_EXISTS",
      `${path} exists, and may be all that names a Covenant. Move it, or choose another --out.`,
    );
  };
  requireFree(out, plan.covenant);
  requireFree(previous, plan.from);
  return { file: out, previous };
}

/** The file that was named is replaced last, so that a run which is killed before then can be repeated as it was. */
async function writeFiles(
  session: Session,
  { file, previous }: Files,
  { deployment, creation }: Covenant.Upgrade,
): Promise<Deployment | undefined> {
  if (!deployment || !creation) return undefined;
  const saved = session.file === undefined ? undefined : readDeployment(session.file);
  const written = { ...deployment, rpc: saved?.rpc ?? deployment.rpc.filter(isShareable) };
  await writeSources(sourcesFolder(file), deployment.covenant, creation);
  if (!isSame(file, session.file)) writeJson(file, written);
  if (session.file !== undefined && previous !== undefined && previous !== session.file) {
    writeJson(previous, saved);
    writeJson(session.file, written);
  }
  return written;
}

async function payer(session: Session, { owner }: Covenant.UpgradePlan): Promise<Signer> {
  const isContract = (await session.connection.node.getCode({ address: owner })) !== undefined;
  return session.signer("owner").catch((error: unknown) => {
    if (!isContract || session.options.as !== undefined || !(error instanceof InputError) || error.code !== "NO_KEY")
      throw error;
    throw new InputError(
      "NO_KEY",
      `The owner ${owner} is a contract. Name any key of yours with --as to pay for the creation, and the owner's transactions are printed.`,
    );
  });
}

async function run(session: Session, options: Options): Promise<void> {
  const { connection, journal } = session;
  const plan = await Covenant.planUpgrade(connection, { journal });
  if (options.dryRun) return report(plan, () => planInWords(connection, plan));
  const files = filesFor(session, options, plan);
  progress(planInWords(connection, plan));
  const signer = await payer(session, plan);
  await confirm(plan.covenant ? "Finish the upgrade?" : "Upgrade?", options);

  const done = await Covenant.upgrade(connection, signer, { journal, onProgress: progress });
  const { deployment, creation: _creation, transactions: calls, ...rest } = done;
  const isDone = calls.length === 0;
  const transactions = calls.map((call) => ({ role: "owner", chainId: connection.chainId, value: "0", ...call }));
  const result = isDone
    ? { ...(await writeFiles(session, files, done)), ...files }
    : { covenant: deployment?.covenant, vault: deployment?.vault };
  const status = !isDone ? EXIT.held : done.stranded.length > 0 ? EXIT.incomplete : EXIT.done;
  report({ ...result, ...rest, done: isDone, transactions }, () => upgradeInWords(connection, done, files), status);
}

export default (command: Command): void => {
  withSignerOptions(command)
    .description(
      "carry a version 1 Covenant's rules, grants, spending and money over to a new one; run it again to resume",
    )
    .option("--out <file>", "the new deployment file (default: replace the old one, and keep a copy of it)")
    .option("--dry-run", "say what would carry over, and send nothing")
    .option("--yes", "do not ask first")
    .action((options: Options) => usingSession(options, (session) => run(session, options)));
};
