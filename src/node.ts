// Users' files, stored keys and the saved sandbox, which only Node can reach.
export {
  isWalletsName,
  keyCalled,
  parseKeyName,
  readKeyFolder,
  type StoredKey,
  storedKeys,
  storeKey,
  unlockKey,
} from "./chain/keystore.ts";
export { runningSandbox, sandboxFiles } from "./chain/saved-sandbox.ts";
export { isShareable, saveDeployment, sourcesFolder, writeSources } from "./client/covenant/sources.ts";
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
