// Users' files, stored keys and the saved sandbox, which only Node can reach.
export { parseKeyName, type StoredKey, storedKeys, storeKey, unlockKey } from "./chain/keystore.ts";
export { runningSandbox, sandboxFiles } from "./chain/saved-sandbox.ts";
export { writeSources } from "./client/covenant/sources.ts";
export {
  MEGABYTE,
  packagePath,
  readBytes,
  readDeployment,
  readJson,
  readText,
  writeFile,
  writeJson,
} from "./files/index.ts";
