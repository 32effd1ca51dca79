// Tools that come from PyPI. Each is installed on first use, into a virtual environment of its own under cache/.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The path of a program of the package `name`, at exactly this version. */
export function pythonTool(name: string, version: string, program = name): string {
  const home = fileURLToPath(new URL(`../cache/python/${name}-${version}`, import.meta.url));
  const path = `${home}/bin/${program}`;
  // pip installs a package after all that it needs, so the program is there only once the whole is.
  if (existsSync(path)) return path;

  console.error(`Installing ${name} ${version} into ${home}.`);
  const install = ["install", "--quiet", "--no-compile", "--disable-pip-version-check", `${name}==${version}`];
  try {
    execFileSync("python3", ["-m", "venv", "--clear", home], { stdio: "inherit" });
    execFileSync(`${home}/bin/pip`, install, { stdio: "inherit" });
  } catch (cause) {
    throw new Error(`Could not install ${name}. It needs python3, 3.11 or later, with its venv module.`, { cause });
  }
  return path;
}
