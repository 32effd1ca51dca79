import { deploy } from "./chain.ts";
import { compile } from "./compile.ts";

const mocks = compile(["contracts/test/Mocks.sol"]);

export const createMock = (name, ...args) => deploy(mocks[name], args);
