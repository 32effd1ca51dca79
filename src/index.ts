// What an agent or an owner needs. The audit, the market and the rest are the package's other entry points.
export * from "./browser.ts";
export { type Check, type Diagnosis, doctor, type DoctorOptions } from "./client/doctor/index.ts";
export { fileJournal } from "./client/intent/file-journal.ts";
export { init, type Initialised, type InitOptions, type InitPlan, type InitRequest } from "./client/setup/index.ts";
export { bawDriver } from "./client/wallet/drivers/baw.ts";
export { type BawCheck, checkBaw } from "./client/wallet/drivers/baw-check.ts";
export { limitsInWords } from "./client/wallet/drivers/baw-limits.ts";
export { readDeployment } from "./files/index.ts";
