// Every start of the CLI loads this, so it imports nothing of the library.
import { fstatSync, writeFileSync } from "node:fs";

const INCOMPLETE = 3;

function writeWhole(chunk: Buffer, _encoding: unknown, done: (error?: Error) => void): void {
  try {
    writeFileSync(process.stdout.fd, chunk);
  } catch (error) {
    return done(error as Error);
  }
  done();
}

/** The console swallows a failed write, and Node ignores one that a filling disk cuts short. */
export function failIfOutputIsLost(): void {
  const { stdout } = process;
  if (fstatSync(stdout.fd).isFile()) Object.assign(stdout, { _write: writeWhole });
  let failure: NodeJS.ErrnoException | undefined;
  stdout.on("error", (error) => (failure ??= error));
  process.on("exit", (status) => {
    if (!failure) return;
    process.exitCode = status || INCOMPLETE;
    // A reader such as `head` left on purpose.
    if (failure.code === "EPIPE") return;
    console.error(
      `The output could not be written (${failure.code}). What the command did stands, so do not send it again.`,
    );
  });
}
