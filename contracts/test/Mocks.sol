// SPDX-License-Identifier: MIT
// solhint-disable one-contract-per-file
pragma solidity 0.8.39;

import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {Create2} from "@openzeppelin/contracts/utils/Create2.sol";

/// @notice Like USDT on Ethereum: it returns no bool, and an allowance must go to zero before it changes.
contract NoBoolToken {
    mapping(address account => uint256) public balanceOf;
    mapping(address account => mapping(address spender => uint256)) public allowance;

    error AllowanceNotZero();

    function mint(address to, uint256 amount) external {
        balanceOf[to] += amount;
    }

    function transfer(address to, uint256 amount) external {
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
    }

    function transferFrom(address from, address to, uint256 amount) external {
        allowance[from][msg.sender] -= amount;
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
    }

    function approve(address spender, uint256 amount) external {
        require(amount == 0 || allowance[msg.sender][spender] == 0, AllowanceNotZero());
        allowance[msg.sender][spender] = amount;
    }

    function decimals() external pure returns (uint8) {
        return 6;
    }
}

/// @notice A token that ignores allowances, so whoever is called during a swap can take any amount.
contract LooseToken {
    mapping(address account => uint256) public balanceOf;

    function mint(address to, uint256 amount) external {
        balanceOf[to] += amount;
    }

    function transferFrom(address from, address to, uint256 amount) external {
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
    }

    function approve(address, uint256) external pure returns (bool) {
        return true;
    }

    function decimals() external pure returns (uint8) {
        return 6;
    }
}

/// @notice An ERC-1271 account that vouches for the hashes it was told to, and uses `cost` gas to answer.
contract ContractSigner {
    uint256 private immutable cost;
    mapping(bytes32 hash => bool) private signed;

    constructor(uint256 cost_) {
        cost = cost_;
    }

    function sign(bytes32 hash) external {
        signed[hash] = true;
    }

    function isValidSignature(bytes32 hash, bytes calldata) external view returns (bytes4) {
        uint256 start = gasleft();
        while (start - gasleft() < cost) continue;
        return signed[hash] ? this.isValidSignature.selector : bytes4(0);
    }
}

/// @notice Makes a call and keeps the selector of its error, which a swap would otherwise swallow.
contract Probe {
    bytes4 public failure;

    function attempt(address target, bytes calldata data) external {
        // solhint-disable-next-line avoid-low-level-calls
        (bool success, bytes memory reply) = target.call(data);
        if (!success) failure = bytes4(reply);
    }
}

/// @notice Notes how much gas a call reached it with.
contract Gauge {
    uint256 public reading;

    function note() external {
        reading = gasleft();
    }
}

/// @notice Creates a contract and calls it, in one transaction.
contract Creator {
    function createThenCall(bytes calldata code, bytes calldata data) external {
        Address.functionCall(Create2.deploy(0, 0, code), data);
    }
}
