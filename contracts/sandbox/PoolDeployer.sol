// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Create2} from "@openzeppelin/contracts/utils/Create2.sol";

/// @notice Takes the place of PancakeSwap's pool deployer, which its packages leave out. The pools that it creates run
/// PancakeSwap's own bytecode, at the addresses that its router computes.
contract PoolDeployer {
    struct Parameters {
        address factory;
        address token0;
        address token1;
        uint24 fee;
        int24 tickSpacing;
    }

    /// @notice A new pool's constructor reads this.
    Parameters public parameters;
    address private immutable poolCode;

    /// @param creationCode The pool's. It is kept as the code of a contract, which is far cheaper than storage.
    constructor(bytes memory creationCode) {
        // PUSH2 length, DUP1, PUSH1 10, RETURNDATASIZE, CODECOPY, RETURNDATASIZE, RETURN: returns what follows it.
        bytes memory keeper = abi.encodePacked(hex"61", uint16(creationCode.length), hex"80600a3d393df3", creationCode);
        poolCode = Create2.deploy(0, 0, keeper);
    }

    function deploy(
        address factory,
        address token0,
        address token1,
        uint24 fee,
        int24 spacing
    ) external returns (address) {
        parameters = Parameters(factory, token0, token1, fee, spacing);
        return Create2.deploy(0, keccak256(abi.encode(token0, token1, fee)), poolCode.code);
    }
}
