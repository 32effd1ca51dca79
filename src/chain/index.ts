// Chains, endpoints and signers, apart from any Covenant. It runs in a browser too.
export { explainFailure } from "./failures.ts";
export { storageJournal } from "./journal.ts";
export { chainTime, openNode, redactUrl, SANDBOX_CHAIN_ID } from "./node.ts";
export { type ChainName, presetOf, PRESETS } from "./presets.ts";
export { accountSigner, type Call, type SenderOptions, type Signer, walletSigner, withOptions } from "./signer.ts";
